package dev.outrigger.engine.method;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.config.LifecycleOptions;
import dev.outrigger.engine.disruption.Candidate;
import dev.outrigger.engine.disruption.DrainBlockers;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What keeps a roll from draining a node. With {@code maxDrainTime}, PodDisruptionBudgets and most blocking pods only delay the drain, so they do not count here. */
final class RollRules {
    private RollRules() {}

    static List<Reason> blockers(Candidate candidate, ClusterState cluster) {
        StateNode node = candidate.stateNode();
        return Lists.join(
                candidate.nodeBlockers(),
                deadline(node, cluster).isEmpty()
                        ? candidate.podBlockers()
                        : new DrainBlockers(cluster.workloads(), cluster.settings(), cluster.now())
                                .despiteDeadline(node.pods()));
    }

    /** Why the PodDisruptionBudgets or Jobs do not allow the node's drain on top of the plan so far. */
    static List<Reason> evictionLimits(StateNode node, ClusterSnapshot snapshot) {
        return deadline(node, snapshot.cluster()).isEmpty() ? snapshot.budgets().blockers(node.pods()) : List.of();
    }

    /** For a drain that begins now. */
    static Optional<Instant> deadline(StateNode node, ClusterState cluster) {
        return cluster.settingsOf(node).get(LifecycleOptions.MAX_DRAIN_TIME).map(cluster.now()::plus);
    }
}
