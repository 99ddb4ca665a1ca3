package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.Hold;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.UnmatchedNodes;
import dev.outrigger.engine.cloud.ZoneCounts;
import dev.outrigger.engine.cluster.Bounds;
import dev.outrigger.engine.cluster.DrainClass;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.ports.LiveNode;
import dev.outrigger.engine.state.Removal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks a termination against fresh reads, just before the call. */
final class TerminationCheck {
    /** What is to be done with the instance. */
    sealed interface Verdict {}

    /** With {@code keepTarget} the cloud launches another in its place, unless the group was above its target. */
    record Terminate(Instance instance, boolean keepTarget) implements Verdict {}

    record NotNow(Step step) implements Verdict {}

    /** A pod that no scheduler has judged for this long is not waited for. */
    private static final Duration LONGEST_QUEUEING = Duration.ofSeconds(30);

    private final ExecutionContext context;
    /** A read may not show the instances that this very scan has terminated. */
    private final Map<String, List<Instance>> terminatedByGroup = new HashMap<>();

    /** Null until the first termination, so that a scan looks through all pods once at most. */
    private @Nullable Boolean hasTolerantPods;

    TerminationCheck(ExecutionContext context) {
        this.context = context;
    }

    void terminated(String group, Instance instance) {
        terminatedByGroup.computeIfAbsent(group, unused -> new ArrayList<>()).add(instance);
    }

    Verdict of(Removal removal, NodeGroup group, @Nullable LiveNode live) {
        Instance instance = group.instance(removal.instanceId())
                .filter(Instance::countsTowardsTarget)
                .orElse(null);
        if (instance == null
                || group.hasUnknownHolds()
                || (group.isHeldAboveTarget() && group.target() < group.max())) {
            return new NotNow(Step.WAIT);
        }
        List<Instance> terminated = terminatedByGroup.getOrDefault(group.name(), List.of());
        Bounds bounds = Bounds.of(group, context.settings(), context.plan().now());
        int target = Math.min(
                group.target(), context.listed(group.name()).orElseThrow().target() - terminated.size());
        // Such a window lets an interrupted node's pods leave, and leaves its instance to the cloud.
        if (removal.policy().isInterrupted() && bounds.forbidsRemovals()) {
            return new NotNow(Step.WAIT);
        }
        boolean atMinimum = bounds.aboveMinimum(target) <= 0;
        if (atMinimum && live != null && !removal.policy().isInterrupted()) {
            return abort("group " + group.name() + " has reached its minimum of " + bounds.min());
        }
        if (removal.policy().shrinksToMaximum() && removal.canBeAborted() && target <= bounds.max()) {
            return abort("group " + group.name() + " is already within its window's maximum of " + bounds.max());
        }
        Optional<Hold> hold = group.holds().stream()
                .filter(candidate -> candidate.scope() != Hold.Scope.GROWTH)
                .findFirst();
        if (hold.isPresent()) {
            return abort(hold.get().message());
        }
        if (live != null && !instance.runs(live.node())) {
            return abort("the node no longer runs on instance " + instance.id());
        }
        ZoneCounts zones = new ZoneCounts(group);
        terminated.forEach(gone -> group.instance(gone.id()).ifPresent(shown -> zones.remove(shown, 1)));
        if (atMinimum || zones.mayLose(instance)) {
            return new Terminate(instance, atMinimum || group.isHeldAboveTarget());
        }
        if (context.writer().state().removals().stream()
                .anyMatch(other -> group.instance(other.instanceId())
                        .filter(next -> next.countsTowardsTarget() && zones.mayLose(next))
                        .isPresent())) {
            return new NotNow(Step.WAIT);
        }
        boolean broken =
                live == null || !live.node().ready() || removal.policy().isInterrupted();
        return broken
                ? new Terminate(instance, true)
                : removal.policy().shrinksToMaximum()
                        ? new NotNow(Step.WAIT)
                        : abort("group " + group.name() + " now has " + zones
                                + ", and without this node the cloud would terminate an instance of another zone");
    }

    /** The last read before the call: a node may have registered, or a pod that tolerates the taint been bound. */
    Optional<Step> finalCheck(Instance instance, @Nullable LiveNode live, List<Pod> drained) {
        if (live == null) {
            return nodeOf(instance)
                    .map(node -> new Step.Abort("it may have registered after all, as node " + node.name()));
        }
        if (isTolerantPodQueued()) {
            return Optional.of(Step.WAIT);
        }
        Map<String, Pod> known =
                drained.stream().collect(Collectors.toMap(Pod::uid, pod -> pod, (first, repeat) -> first));
        boolean arrived = context.api().podsOn(live.node().name(), context.deadline()).stream()
                .anyMatch(pod -> isNewToTheDrain(pod, known.get(pod.uid())));
        return arrived ? Optional.of(Step.WAIT) : Optional.empty();
    }

    /**
     * Finds a node that may be running on the instance. The plan already checked the nodes that it saw ready; any other
     * ready node that matches no instance counts.
     */
    private Optional<Node> nodeOf(Instance instance) {
        Set<String> seenByPlan = context.cluster().nodes().stream()
                .filter(Node::ready)
                .map(Node::uid)
                .collect(Collectors.toSet());
        List<Node> nodes = context.api().nodes(context.deadline());
        List<Node> unmatched = nodes.stream()
                .filter(node -> node.ready()
                        && !seenByPlan.contains(node.uid())
                        && context.listing().groups().stream()
                                .flatMap(group -> group.instances().stream())
                                .noneMatch(other -> other.runs(node)))
                .toList();
        return nodes.stream()
                .filter(instance::runs)
                .findFirst()
                .or(() -> new UnmatchedNodes(unmatched)
                        .mightRunOn(instance, Instant.EPOCH).stream().findFirst());
    }

    /**
     * Whether the scheduler is about to place a pod that the taint does not keep off the emptied node, which is its likeliest choice. Only a cluster that has such pods pays for the read.
     */
    private boolean isTolerantPodQueued() {
        Instant recently = context.now().minus(LONGEST_QUEUEING);
        if (hasTolerantPods == null) {
            hasTolerantPods = context.cluster().pods().stream().anyMatch(TerminationCheck::ignoresTheTaint);
        }
        return hasTolerantPods
                && context.api().podsOn("", context.deadline()).stream()
                        .anyMatch(pod -> ignoresTheTaint(pod)
                                && pod.status() == Pod.Status.PENDING
                                && !pod.shape().gated()
                                && !pod.isTerminating()
                                && pod.created().isAfter(recently));
    }

    private static boolean ignoresTheTaint(Pod pod) {
        return !pod.belongsToNode() && pod.shape().tolerates(WellKnownTaints.LEAVING);
    }

    /** A pod that could not be evicted, and that its controller has deleted since, gets its grace period too. One that would come back is not waited for. */
    private boolean isNewToTheDrain(Pod pod, @Nullable Pod before) {
        DrainClass drainClass = DrainClass.of(pod, Integer.MIN_VALUE, context.now());
        return before == null
                ? drainClass.isEvicted()
                : drainClass == DrainClass.STOPPING
                        && !before.isTerminating()
                        && !pod.shape().tolerates(WellKnownTaints.LEAVING);
    }

    private static Verdict abort(String why) {
        return new NotNow(new Step.Abort(why));
    }
}
