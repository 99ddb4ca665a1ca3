package dev.outrigger.simulator.faults;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.State;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cloud.SimulatedInstance;
import dev.outrigger.simulator.cluster.SimulatedPod;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.cluster.Workload;
import dev.outrigger.simulator.time.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks that a group grows only for pods, headroom or a minimum size that upcoming nodes do not already cover. */
final class ScaleUpInvariant {
    /** How long after a failed launch a group's upcoming nodes are not counted as capacity. */
    private static final Duration FAILURE_MEMORY = Duration.ofMinutes(20);

    /** How many of the smallest nodes equal one of the largest. */
    private static final int LARGEST_RATIO = 5;

    /** A change of a group's target by Outrigger, recorded to detect writes that the lease did not serialize. */
    record TargetWrite(ReadTracker.Write write, Group group, int size) implements Event {
        /**
         * Whether this write is an outside change to {@code other}: they come from different invocations, and one of
         * them lost its lease.
         */
        boolean isOutsideChangeTo(ReadTracker.Write other) {
            return !write.by().equals(other.by())
                    && (write.by().lostItsLease() || other.by().lostItsLease());
        }

        @Override
        public String describe() {
            return "written by " + write.by().invocation.id();
        }
    }

    private final Simulation simulation;
    private final InvariantChecker checker;
    private final ScheduleModel schedules;
    private final HeadroomModel headroomModel;
    private final Map<Group, Integer> unlaunched = new HashMap<>();
    private final Map<Group, Instant> lastFailure = new HashMap<>();
    private final Set<SimulatedInstance> requested = new HashSet<>();
    /** Groups that have had an undersized node, from which a scan may estimate the size of new nodes. */
    private final Set<Group> undersized = new HashSet<>();

    /** Changes the count of upcoming nodes while two writes are judged in another order. */
    private Map<Group, Integer> upcomingShift = Map.of();

    ScaleUpInvariant(Simulation simulation, InvariantChecker checker, ScheduleModel schedules) {
        this.schedules = schedules;
        this.headroomModel = new HeadroomModel(simulation);
        this.simulation = simulation;
        this.checker = checker;
    }

    void onEvent(Event event, ReadTracker.@Nullable Write write) {
        if (event instanceof CloudEvent.TargetChanged change) {
            // If another actor lowered the target just before the write, the instances that restore it are for no pod.
            int asked = write == null
                    ? 0
                    : change.to()
                            - Math.max(
                                    change.from(),
                                    write.call().argument(NodeGroup.class).target());
            int requestedLaunches = unlaunched.getOrDefault(change.group(), 0) + Math.max(0, asked);
            unlaunched.put(
                    change.group(),
                    Math.max(
                            0,
                            Math.min(
                                    requestedLaunches,
                                    change.to() - change.group().liveInstances().size())));
            if (write != null) {
                simulation
                        .timeline()
                        .record(new TargetWrite(write, change.group(), Math.abs(change.to() - change.from())));
            }
        } else if (event instanceof CloudEvent.LaunchFailed failure) {
            lastFailure.put(failure.group(), simulation.timeline().now());
        } else if (event instanceof CloudEvent.Launched launch) {
            Group group = launch.instance().group();
            if (launch.instance().bootOutcome() != BootOutcome.WORKS) {
                if (launch.instance().bootOutcome() == BootOutcome.JOINS_SMALLER) {
                    undersized.add(group);
                }
                lastFailure.put(group, simulation.timeline().now());
            }
            if (unlaunched.getOrDefault(group, 0) > 0) {
                unlaunched.merge(group, -1, Integer::sum);
                requested.add(launch.instance());
            }
        }
    }

    void check(Event event, ReadTracker.Write write) {
        if (!(event instanceof CloudEvent.TargetChanged change)
                || change.to()
                        <= Math.max(
                                change.from(), change.group().liveInstances().size())) {
            return;
        }
        Group group = change.group();
        // A write that lands late may meet orders for pods that came after its scan, so those pods count too.
        long justified = Math.max(
                        mostNodesNeeded(group, write.by().view, write.by()),
                        mostNodesNeeded(group, simulation.cluster().snapshot(), write.by()))
                + ReplacementInvariants.startedBy(write, group)
                + trials(group, write.by());
        long excess =
                change.to() - Math.max(change.from(), group.liveInstances().size()) - justified;
        if (excess > 0
                && !wasOvertaken(change, write)
                && !schedules.around(write.issued(), group, bounds -> change.to() <= bounds.min())) {
            checker.reportViolation(
                    Invariant.NOTHING_IS_BOUGHT_TWICE,
                    change.describe() + " where " + justified + " more would do",
                    Excuse.RESIZED_BY_OTHERS.when(excess <= (long) OutsideChanges.ofAny(write, group) * LARGEST_RATIO));
        }
    }

    /** Whether the write landed after one that was sent later, and both are justified in the order in which they were sent. */
    private boolean wasOvertaken(CloudEvent.TargetChanged change, ReadTracker.Write write) {
        Group group = change.group();
        int added = change.to() - change.from();
        return write.since(Call.Kind.READ_GROUP, group.name(), TargetWrite.class)
                .filter(later ->
                        !later.group().equals(group) && later.write().issued().isAfter(write.issued()))
                .anyMatch(later -> justifies(write, group, added, Map.of(later.group(), -later.size()))
                        && justifies(
                                later.write(),
                                later.group(),
                                later.size(),
                                Map.of(later.group(), -later.size(), group, added)));
    }

    private boolean justifies(ReadTracker.Write write, Group group, int added, Map<Group, Integer> otherUpcoming) {
        upcomingShift = otherUpcoming;
        long needed = mostNodesNeeded(group, write.by().view, write.by());
        upcomingShift = Map.of();
        return added <= needed;
    }

    /**
     * One trial node is allowed in a tainted group with no template, since only a new node shows whether the taint is
     * permanent.
     */
    private static int trials(Group group, ReadTracker by) {
        Instant longAgo = by.viewedAt.minus(Duration.ofMinutes(30)).plus(InvariantChecker.CLOCK_TOLERANCE);
        return !group.givesTemplate()
                        && !group.template().taints().isEmpty()
                        && (by.loaded.pool(group.name()).failedScaleUp() != null
                                || by.view.pods().stream()
                                        .anyMatch(pod -> pod.nodeName() == null
                                                && pod.created().isBefore(longAgo)))
                ? 1
                : 0;
    }

    /** Whether the instance will provide a working node that is not Ready yet and runs only DaemonSet pods. */
    static boolean isUpcoming(SimulatedInstance instance) {
        return instance.bootOutcome() == BootOutcome.WORKS
                && !instance.isTerminating()
                && instance.node()
                        .map(node -> node.kubeletRuns()
                                && !node.view().ready()
                                && node.pods().stream().allMatch(SimulatedPod::isDaemon))
                        .orElse(true);
    }

    /**
     * An upper bound on the nodes needed. Each workload gets separate nodes, and other workloads use upcoming nodes
     * first.
     */
    private long mostNodesNeeded(Group group, Cluster view, ReadTracker by) {
        Map<Workload, Long> unplaced = unplaced(view);
        long forHeadroom = headroomModel.mostNodes(group, view) * (undersized.contains(group) ? LARGEST_RATIO : 1);
        long forPods = unplaced.entrySet().stream()
                .mapToLong(entry -> nodesFor(entry.getValue(), entry.getKey(), group))
                .sum();
        long needed = Math.max(0, forHeadroom - Math.max(0, upcomingCount(group) - forPods));
        for (Map.Entry<Workload, Long> entry : unplaced.entrySet()) {
            Workload workload = entry.getKey();
            long pods = entry.getValue();
            for (Group source : simulation.cloud().groups().stream()
                    .filter(any -> !learnedUndeclaredTaint(any, by.stored)
                            && !hasOnlyTaintedNodes(any, by.view)
                            && isPredictable(any, by.stored))
                    .filter(any -> any.equals(group) || !isOnTrial(any, by))
                    .toList()) {
                long claimed = unplaced.entrySet().stream()
                        .filter(other -> !other.getKey().equals(workload))
                        .mapToLong(other -> nodesFor(other.getValue(), other.getKey(), source))
                        .sum();
                pods -= Math.max(0, upcomingCount(source) - claimed - headroomModel.mostNodes(source, view))
                        * Capacity.ofNewNode(workload, source, simulation.cluster());
            }
            needed += nodesFor(
                    TestWorkload.of(workload).dependsOnZone() ? entry.getValue() : Math.max(0, pods), workload, group);
        }
        return Math.min(needed, packedTogether(unplaced, group) + forHeadroom) + forOtherZones(unplaced, group);
    }

    /** A pod that needs one zone gets its node only after the cloud has filled each of the others. */
    private long forOtherZones(Map<Workload, Long> unplaced, Group group) {
        return (group.zones().size() - 1L)
                * unplaced.entrySet().stream()
                        .filter(entry -> TestWorkload.of(entry.getKey()).dependsOnZone())
                        .mapToLong(entry -> nodesFor(entry.getValue(), entry.getKey(), group))
                        .sum();
    }

    /** A second upper bound on the nodes needed, with the workloads sharing nodes. */
    private long packedTogether(Map<Workload, Long> unplaced, Group group) {
        List<Workload> pods = unplaced.entrySet().stream()
                .filter(entry -> Capacity.ofNewNode(entry.getKey(), group, simulation.cluster()) > 0)
                .flatMap(entry -> Collections.nCopies(entry.getValue().intValue(), entry.getKey()).stream())
                .toList();
        if (undersized.contains(group) || !pods.stream().allMatch(Capacity::isUnconstrained)) {
            return pods.size();
        }
        return Capacity.nodesFor(pods, group, simulation.cluster());
    }

    /**
     * Whether the learned template has an undeclared taint. That happens when a node is tainted before any scan sees
     * it, and the scan then expects the taint on new nodes too.
     */
    private static boolean learnedUndeclaredTaint(Group group, State state) {
        PoolMemory.Learned learned = state.pool(group.name()).learned();
        return learned != null
                && learned.template() != null
                && !group.template().taints().containsAll(learned.template().taints());
    }

    /** A scan expects new nodes to have a taint that all of the group's ready nodes have. */
    private static boolean hasOnlyTaintedNodes(Group group, Cluster view) {
        List<Node> ready = view.nodes().stream()
                .filter(node -> node.ready() && node.labels().has(Group.POOL_LABEL, group.name()))
                .toList();
        return !ready.isEmpty()
                && ready.stream().allMatch(node -> node.hasTaint(OutsideActors.THIRD_PARTY_TAINT.key()));
    }

    /** With no template and no node to learn from, nothing says which pods a group's upcoming nodes will take. */
    private static boolean isPredictable(Group group, State state) {
        PoolMemory.Learned learned = state.pool(group.name()).learned();
        return group.givesTemplate() || (learned != null && learned.template() != null);
    }

    /** Counts the pods that the scan saw unbound or on a draining node. */
    private Map<Workload, Long> unplaced(Cluster view) {
        Set<String> draining = view.nodes().stream()
                .filter(node -> node.hasTaint(WellKnownTaints.TO_BE_DELETED) || checker.lifecycle.isTakenAway(node))
                .map(Node::name)
                .collect(Collectors.toSet());
        Map<Workload, Long> unplaced = new LinkedHashMap<>();
        for (Workload workload : simulation.cluster().workloads()) {
            unplaced.put(
                    workload,
                    view.pods().stream()
                            .filter(pod -> !pod.isDaemon() && Capacity.isOf(workload, pod))
                            .filter(pod -> pod.nodeName() == null || draining.contains(pod.nodeName()))
                            .count());
        }
        return unplaced;
    }

    private long nodesFor(long pods, Workload workload, Group group) {
        long each = Capacity.ofNewNode(workload, group, simulation.cluster());
        return each == 0
                ? 0
                : TestWorkload.of(workload).dependsOnZone() || undersized.contains(group)
                        ? pods
                        : (pods + each - 1) / each;
    }

    /**
     * Counts the instances that Outrigger requested whose nodes are not Ready yet and still have all their capacity.
     */
    private long upcomingCount(Group group) {
        Instant problem = lastFailure.get(group);
        if (undersized.contains(group)) {
            return 0;
        }
        if (problem != null && simulation.timeline().since(problem).compareTo(FAILURE_MEMORY) < 0) {
            return 0;
        }
        long upcoming = upcomingShift.getOrDefault(group, 0)
                + unlaunched.getOrDefault(group, 0)
                + group.liveInstances().stream()
                        .filter(instance -> requested.contains(instance)
                                && isUpcoming(instance)
                                && !checker.lifecycle.isInterrupted(instance))
                        .count();
        // The cloud may terminate the instances above a target that someone has lowered.
        return Math.max(0, upcoming - Math.max(0, group.liveInstances().size() - group.target()));
    }

    /** A trial node is not sure to help, so another group may grow beside it. */
    private static boolean isOnTrial(Group group, ReadTracker by) {
        return by.loaded.pool(group.name()).failedScaleUp() != null
                || by.stored.resizes().stream()
                        .anyMatch(resize -> resize.pool().equals(group.name())
                                && resize.why().startsWith("as a trial node"));
    }
}
