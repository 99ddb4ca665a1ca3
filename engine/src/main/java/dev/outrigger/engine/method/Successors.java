package dev.outrigger.engine.method;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.lifecycle.DueNodes;
import dev.outrigger.engine.lifecycle.PoolRoll;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.Launch;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Judges the nodes that a wave has launched, before any pod is moved to them. */
final class Successors {
    private final LaunchFirst wave;
    private final DueNodes due;
    private final ClusterSnapshot snapshot;
    private final Instant now;
    private final int ordered;
    private final List<StateNode> nodes;

    /** The DaemonSets that have a ready pod on a node that is to go. One that is broken everywhere says nothing about the new nodes. */
    private final Set<String> daemonSets;

    /** The pods that fit no ready node, apart from those that only a node in their own zone could help. */
    private final List<PodInfo> stranded;

    Successors(LaunchFirst wave, DueNodes due, ClusterSnapshot snapshot) {
        this.wave = wave;
        this.due = due;
        this.snapshot = snapshot;
        now = snapshot.cluster().now();
        ordered = wave.command().launches().stream().mapToInt(Launch::count).sum();
        nodes = wave.newNodes().stream()
                .filter(node -> !node.node().created().isBefore(wave.command().since())
                        && !node.is(StateNode.Condition.LEAVING))
                .toList();
        daemonSets = wave.pending().keySet().stream()
                .flatMap(node -> node.stateNode().pods().stream())
                .filter(pod -> pod.isDaemon() && pod.status() == Pod.Status.READY)
                .map(Pod::controllerKey)
                .collect(Collectors.toSet());
        stranded = nodes.isEmpty()
                ? List.of()
                : snapshot
                        .dryRun(() -> snapshot.drains()
                                .movePodsThatFit(wave.pending().keySet().stream()
                                        .map(node -> snapshot.nodeInfo(node.stateNode()))
                                        .toList()))
                        .stream()
                        .filter(pod -> !mayNeedOneZone(pod))
                        .toList();
    }

    private static boolean mayNeedOneZone(PodInfo pod) {
        return !pod.pod().claims().isEmpty()
                || pod.constraints().dependsOnOthers()
                || pod.constraints().selectedLabels().anyMatch(key -> key.contains("zone"));
    }

    /** Whether more of them may yet become usable. */
    boolean areAwaited() {
        return usable() < ordered
                && (wave.isLaunching()
                        || nodes.stream()
                                .anyMatch(node -> node.is(StateNode.Condition.READY)
                                        && flawOf(node).isPresent()
                                        && !isOverdue(node)));
    }

    /** What is wrong with the instances that were bought, once it is clear that no more than half of them work. */
    Optional<String> defect() {
        if (isEnough()) {
            return Optional.empty();
        }
        return wave.poolsLaunchedIn()
                .flatMap(pool ->
                        pool.launchStatus().failedInstances().stream().filter(instance -> isOfThisWave(instance, pool)))
                .filter(instance -> instance.state() == Instance.State.LIVE)
                .map(instance -> "new instance " + instance.id() + " did not register")
                .findFirst()
                .or(() -> nodes.stream()
                        .filter(this::isOverdue)
                        .flatMap(node -> flawOf(node).map(flaw -> "new node " + node.name() + " " + flaw).stream())
                        .findFirst());
    }

    /** Present if the launch is over and has produced too few nodes, as when the cloud has no capacity. */
    Optional<String> shortfall() {
        return isEnough() || areAwaited()
                ? Optional.empty()
                : Optional.of(usable() + " of its " + Words.count(ordered, "new node") + " came");
    }

    /** An instance that had no node before the wave began says nothing about the wave's. */
    private boolean isOfThisWave(Instance instance, NodePool pool) {
        Instant firstSeen =
                snapshot.cluster().stored().pool(pool.name()).unregistered().get(instance.id());
        return firstSeen == null || firstSeen.isAfter(wave.command().since());
    }

    private boolean isEnough() {
        return ordered == 0 || usable() * 2 > ordered;
    }

    private long usable() {
        return nodes.stream().filter(node -> flawOf(node).isEmpty()).count();
    }

    private boolean isOverdue(StateNode node) {
        return node.is(StateNode.Condition.UNREADY)
                || (node.is(StateNode.Condition.READY)
                        && now.isAfter(node.node().readinessSince().plus(PoolRoll.READY_WITHIN)));
    }

    private Optional<String> flawOf(StateNode node) {
        if (!node.is(StateNode.Condition.READY)) {
            return Optional.of("did not become ready");
        }
        if (node.node().cordoned() || due.hasProblem(node)) {
            return Optional.of(node.node().cordoned() ? "is cordoned" : "reports a fault");
        }
        return due.of(node).stream()
                .filter(cause -> cause.reason() == CommandReason.DRIFTED
                        && wave.command().reason() == CommandReason.DRIFTED)
                .map(cause -> "is out of date itself: " + cause.why().message())
                .findFirst()
                .or(() -> node.pods().stream()
                        .filter(pod -> pod.status() != Pod.Status.READY && daemonSets.contains(pod.controllerKey()))
                        .map(pod -> "has the DaemonSet pod " + pod.key() + ", which is not ready")
                        .findFirst())
                .or(() -> rejection(node));
    }

    /** A node that other pods have filled has no flaw, and nor has one that would take some of the wave's. */
    private Optional<String> rejection(StateNode node) {
        NodeInfo nodeInfo = snapshot.nodeInfo(node);
        boolean takesNone = !stranded.isEmpty()
                && nodeInfo.pods().stream().allMatch(pod -> pod.pod().belongsToNode())
                && wave.pending().keySet().stream()
                        .flatMap(old -> snapshot.nodeInfo(old.stateNode()).pods().stream())
                        .noneMatch(pod -> !pod.pod().belongsToNode()
                                && snapshot.placement().passesStaticFilters(pod, nodeInfo));
        return takesNone
                ? Optional.of("cannot run pod " + stranded.get(0).pod().key() + ": "
                        + String.join(", and ", snapshot.placement().filterFailures(stranded.get(0), nodeInfo)))
                : Optional.empty();
    }
}
