package dev.outrigger.engine.method;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.disruption.Candidate;
import dev.outrigger.engine.disruption.NodeBlockers;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.provisioning.Provisioner;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.Mark;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Drains the nodes that the cloud is about to take away. {@link Provision} has ordered nodes for their pods in the same scan. */
public final class DrainInterrupted implements Method {
    private final ClusterState cluster;

    public DrainInterrupted(ClusterState cluster) {
        this.cluster = cluster;
    }

    @Override
    public void propose(Proposals proposals) {
        List<Candidate> going = new ArrayList<>();
        for (Candidate candidate : proposals.undecided()) {
            StateNode node = candidate.stateNode();
            if (node.isInterruptedAt(cluster.now()) && node.removal() == null && isOursToDrain(node)) {
                List<Reason> obstacles = NodeBlockers.ofInterrupted(node, cluster);
                obstacles.forEach(reason -> proposals.verdicts().note(node.name(), reason));
                if (obstacles.isEmpty()) {
                    going.add(candidate);
                }
            }
        }
        if (!going.isEmpty()) {
            proposals.drainInterrupted(going, successorsOf(going, proposals.provisioned()));
        }
    }

    /** A drain that somebody else has begun is left to them, and one that was aborted since the notice is not tried in every scan. */
    private boolean isOursToDrain(StateNode node) {
        Instance instance = node.instance();
        Instant noticed = Objects.requireNonNull(node.interruption()).noticed();
        return instance != null
                && (instance.state() == Instance.State.LIVE || instance.state() == Instance.State.FAILED)
                && !node.sharesInstance()
                && !node.node().deleted()
                && !node.node().hasRemovalNotice()
                && !node.node().hasTaint(WellKnownTaints.TO_BE_DELETED)
                && !Mark.isSomeoneElses(node.node(), cluster.settings())
                && cluster.stored()
                        .timers()
                        .failedDrain(node.node().uid())
                        .filter(backoff -> backoff.isRunningAt(cluster.now())
                                && backoff.lastFailure().isAfter(noticed))
                        .isEmpty();
    }

    /** For the report: the launches of this scan in the pools that get these nodes' pods. */
    private static List<Launch> successorsOf(List<Candidate> nodes, Provisioner.Result provisioned) {
        Set<String> names = nodes.stream().map(Candidate::name).collect(Collectors.toSet());
        Set<String> pools = provisioned.displaced().stream()
                .filter(pod -> pod.verdict() == PodDecision.Verdict.SCALE_UP
                        && names.contains(pod.pod().nodeName()))
                .map(PodDecision::group)
                .collect(Collectors.toSet());
        return provisioned.launches().stream()
                .filter(launch -> pools.contains(launch.pool()))
                .toList();
    }
}
