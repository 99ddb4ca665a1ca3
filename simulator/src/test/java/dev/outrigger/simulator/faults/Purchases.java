package dev.outrigger.simulator.faults;

import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.settings.GeneralOptions;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cloud.Machine;
import dev.outrigger.simulator.cluster.SimulatedPod;
import dev.outrigger.simulator.cluster.Workload;
import dev.outrigger.simulator.time.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The invariants on a group's target: it stays within its bounds, and grows only for pods that nothing on order will take. */
final class Purchases {
    /** After a failed launch, nobody can count on what the group has on order. */
    private static final Duration DISTRUST = Duration.ofMinutes(20);

    /** A write to a group that the lease did not hold apart from others. */
    record Unfenced(Witness.Write write, Group group, boolean frozen) implements Event {
        /** To an invocation that holds the lease, a write of one that has lost it is anyone's write. */
        boolean isStrangerTo(Witness.Write other) {
            return !write.by().equals(other.by())
                    && (frozen || write.by().lostItsLease() || other.by().lostItsLease());
        }

        @Override
        public String describe() {
            return "that was " + write.by().invocation.id();
        }
    }

    private final Simulation simulation;
    private final Referee referee;
    private final Map<Group, Integer> unfilledOrders = new HashMap<>();
    private final Map<Group, Instant> lastTrouble = new HashMap<>();
    private final Set<Machine> bought = new HashSet<>();

    Purchases(Simulation simulation, Referee referee) {
        this.simulation = simulation;
        this.referee = referee;
    }

    void see(Event event, Witness.@Nullable Write write) {
        if (event instanceof CloudEvent.TargetChanged change) {
            // If someone lowered the target under the write, what makes up for that was not ordered for any pod.
            int asked = write == null
                    ? 0
                    : change.to()
                            - Math.max(
                                    change.from(),
                                    write.call().argument(NodeGroup.class).target());
            int ordered = unfilledOrders.getOrDefault(change.group(), 0) + Math.max(0, asked);
            unfilledOrders.put(
                    change.group(),
                    Math.max(
                            0,
                            Math.min(
                                    ordered,
                                    change.to() - change.group().liveMachines().size())));
            if (write != null) {
                simulation.timeline().record(new Unfenced(write, change.group(), write.isFrozen()));
            }
        } else if (event instanceof CloudEvent.LaunchFailed failure) {
            lastTrouble.put(failure.group(), simulation.timeline().now());
        } else if (event instanceof CloudEvent.Launched launch) {
            Group group = launch.machine().group();
            if (launch.machine().fate() != Machine.Fate.WORKS) {
                lastTrouble.put(group, simulation.timeline().now());
            }
            if (unfilledOrders.getOrDefault(group, 0) > 0) {
                unfilledOrders.merge(group, -1, Integer::sum);
                bought.add(launch.machine());
            }
        }
    }

    void judge(Event event, Witness.Write write) {
        if (!(event instanceof CloudEvent.TargetChanged change)) {
            return;
        }
        Group group = change.group();
        int added = change.to() - change.from();
        Optional<Window> window = GroupWindows.outsideChange(write, group);
        if (added > 0 ? change.to() > group.max() : added < 0 && change.to() < group.min()) {
            referee.breach(Invariant.NO_BOUND_IS_PASSED, change.describe(), window);
        }
        if (added <= 0) {
            return;
        }
        int limit = simulation.settings().get(GeneralOptions.MAX_NODES_TOTAL);
        int total = simulation.cloud().groups().stream().mapToInt(Group::target).sum() + added;
        if (limit > 0 && total > limit) {
            referee.breach(
                    Invariant.NO_BOUND_IS_PASSED,
                    total + " nodes in all",
                    window.or(() -> otherGroupChanged(write, group)));
        }
        long justified = mostNodesNeeded(group, write.by().view);
        if (added > justified && change.to() > group.min()) {
            referee.breach(
                    Invariant.NOTHING_IS_BOUGHT_TWICE,
                    change.describe() + " where " + justified + " more would do",
                    window.or(() -> otherGroupChanged(write, group)));
        }
    }

    /** Of the other groups, a scan's last read is its listing. */
    private static Optional<Window> otherGroupChanged(Witness.Write write, Group group) {
        boolean changed = write.by()
                .events(write.by().listingPosition, Event.class)
                .anyMatch(event -> (event instanceof CloudEvent.TargetChanged change
                                && !change.byOutrigger()
                                && change.to() > change.from()
                                && !change.group().equals(group))
                        || (event instanceof Unfenced other
                                && !other.group().equals(group)
                                && other.isStrangerTo(write)));
        return Optional.of(Window.OUTSIDE_CHANGE).filter(window -> changed);
    }

    /** An upper bound: it gives each workload nodes of its own, and lets the others have first pick of those on order. */
    private long mostNodesNeeded(Group group, Cluster view) {
        Map<Workload, Long> homeless = homeless(view);
        long needed = 0;
        for (Map.Entry<Workload, Long> entry : homeless.entrySet()) {
            Workload workload = entry.getKey();
            long pods = entry.getValue();
            for (Group supplier : simulation.cloud().groups()) {
                long claimed = homeless.entrySet().stream()
                        .filter(other -> !other.getKey().equals(workload))
                        .mapToLong(other -> nodesFor(other.getValue(), other.getKey(), supplier))
                        .sum();
                pods -= Math.max(0, onOrder(supplier) - claimed)
                        * Capacity.ofNewNode(workload, supplier, simulation.cluster());
            }
            needed += nodesFor(Math.max(0, pods), workload, group);
        }
        return needed;
    }

    /** The pods that the scan saw with no node, or on one that is being drained. */
    private Map<Workload, Long> homeless(Cluster view) {
        Set<String> draining = view.nodes().stream()
                .filter(node -> node.hasTaint(WellKnownTaints.TO_BE_DELETED))
                .map(Node::name)
                .collect(Collectors.toSet());
        Map<Workload, Long> homeless = new LinkedHashMap<>();
        for (Workload workload : simulation.cluster().workloads()) {
            homeless.put(
                    workload,
                    view.pods().stream()
                            .filter(pod -> !pod.isDaemon()
                                    && workload.key()
                                            .equals(pod.namespace() + "/"
                                                    + pod.labels().get("app")))
                            .filter(pod -> pod.nodeName() == null || draining.contains(pod.nodeName()))
                            .count());
        }
        return homeless;
    }

    private long nodesFor(long pods, Workload workload, Group group) {
        long each = Capacity.ofNewNode(workload, group, simulation.cluster());
        return each == 0 ? 0 : (pods + each - 1) / each;
    }

    /** Machines that Outrigger has asked for and that are on their way, with all their room still free. */
    private long onOrder(Group group) {
        Instant trouble = lastTrouble.get(group);
        if (trouble != null && simulation.timeline().since(trouble).compareTo(DISTRUST) < 0) {
            return 0;
        }
        return unfilledOrders.getOrDefault(group, 0)
                + group.liveMachines().stream()
                        .filter(machine -> bought.contains(machine) && machine.fate() == Machine.Fate.WORKS)
                        .filter(machine -> machine.node()
                                .map(node -> node.kubeletRuns()
                                        && !node.view().ready()
                                        && node.pods().stream().allMatch(SimulatedPod::isDaemon))
                                .orElse(true))
                        .count();
    }
}
