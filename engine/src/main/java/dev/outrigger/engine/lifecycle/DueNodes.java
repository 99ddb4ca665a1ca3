package dev.outrigger.engine.lifecycle;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.config.LifecycleOptions;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.Interruption;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Which nodes should be replaced, and why. */
public final class DueNodes {
    /** A node that fails, or gets a rebalance recommendation, this early would be followed by another like it. */
    static final Duration EARLY_FAILURE_PERIOD = Duration.ofMinutes(30);

    private final Map<String, List<Due>> byNode = new HashMap<>();
    private final ClusterState cluster;
    private final Repair repair;

    public DueNodes(ClusterState cluster) {
        this.cluster = cluster;
        repair = new Repair(cluster);
        for (NodePool pool : cluster.pools()) {
            for (StateNode node : pool.nodes()) {
                List<Due> causes = Stream.of(
                                expectedInterruption(node),
                                repair.of(node, pool),
                                Drift.of(node, pool, cluster.now()),
                                Expiry.of(node, pool, cluster.now()))
                        .flatMap(Optional::stream)
                        .toList();
                if (!causes.isEmpty() && node.countsTowardsTarget()) {
                    byNode.put(node.name(), causes);
                }
            }
        }
    }

    /** All of the node's causes, the most pressing first. */
    public List<Due> of(StateNode node) {
        return byNode.getOrDefault(node.name(), List.of());
    }

    /** Whether any of its causes is acted on. */
    public boolean isToBeReplaced(StateNode node) {
        return of(node).stream().anyMatch(due -> due.hold() == null);
    }

    /** Why a node that registered after {@code since} shows that the pool's new nodes are no better than the old: it was out of date or faulty from the start. */
    Optional<Reason> defectOf(StateNode node, Instant since) {
        boolean faultyEarly = node.node().created().isAfter(since)
                && repair.oldestProblem(node)
                        .filter(problem ->
                                problem.since().isBefore(node.node().created().plus(EARLY_FAILURE_PERIOD)))
                        .isPresent();
        return of(node).stream()
                .filter(due -> due.hold() == null
                        && (due.reason() == CommandReason.FAULTY
                                ? faultyEarly
                                : due.reason() == CommandReason.DRIFTED && launchedAfter(node, since)))
                .map(Due::why)
                .findFirst();
    }

    /** A node that was booting when the template changed is out of date, and says nothing about the new one. */
    private boolean launchedAfter(StateNode node, Instant time) {
        Instant launched = Objects.requireNonNull(node.instance()).launchedAt();
        return time.isBefore(
                launched != null
                        ? launched.minus(Cadence.CLOCK_SKEW)
                        : node.node()
                                .created()
                                .minus(cluster.settingsOf(node).get(ScaleUpOptions.MAX_NODE_PROVISION_TIME)));
    }

    /** Whether the node is out of date, whether or not that is acted on. */
    boolean isDrifted(StateNode node) {
        return of(node).stream().anyMatch(due -> due.reason() == CommandReason.DRIFTED);
    }

    /** Whether the node will be repaired if its fault lasts, or would be but for its pods. */
    public boolean awaitsRepair(StateNode node) {
        return node.pool() != null
                && hasProblem(node)
                && repair.holdOn(cluster.poolOf(node)).isEmpty();
    }

    /** Whether the node reports a fault, however briefly. */
    public boolean hasProblem(StateNode node) {
        return repair.oldestProblem(node).isPresent();
    }

    private Optional<Due> expectedInterruption(StateNode node) {
        return Optional.ofNullable(node.interruption())
                .filter(interruption -> interruption.kind() == Interruption.Kind.MAINTENANCE
                        || (interruption.kind() == Interruption.Kind.REBALANCE
                                && cluster.settings().get(LifecycleOptions.REPLACE_ON_REBALANCE_RECOMMENDATION)
                                && cluster.now().isAfter(node.node().created().plus(EARLY_FAILURE_PERIOD))))
                .map(interruption -> new Due(
                        CommandReason.INTERRUPTION_EXPECTED,
                        ReasonCode.INTERRUPTED.because(interruption.describe()),
                        null));
    }
}
