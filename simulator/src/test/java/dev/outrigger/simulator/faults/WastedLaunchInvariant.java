package dev.outrigger.simulator.faults;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cloud.SimulatedInstance;
import dev.outrigger.simulator.cluster.Workload;
import dev.outrigger.simulator.time.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks that Outrigger does not keep launching instances that no pending pod can use. */
final class WastedLaunchInvariant {
    static final Duration PERIOD = Duration.ofMinutes(30);
    /** The useless launches allowed per period, not counting the first scale-up, whose failure was unforeseeable. */
    private static final int MOST_REPEATS = 2;

    private final Simulation simulation;
    private final InvariantChecker checker;
    private final ScheduleModel schedules;
    private final ExpanderInvariant expander;
    /** Each group's faulty instances since its last good launch, state loss or launch template change. */
    private final Map<Group, List<SimulatedInstance>> faulty = new HashMap<>();
    /** For each group, when instances were requested although the scan could see that earlier ones had failed. */
    private final Map<Group, List<Instant>> repeats = new HashMap<>();

    private final Map<Group, Integer> requestedLaunches = new HashMap<>();
    private final Map<Group, Instant> lastLaunch = new HashMap<>();
    private final Map<Group, String> versions = new HashMap<>();
    private final Set<SimulatedInstance> terminated = new HashSet<>();

    WastedLaunchInvariant(Simulation simulation, InvariantChecker checker, ScheduleModel schedules) {
        this.simulation = simulation;
        this.checker = checker;
        this.schedules = schedules;
        this.expander = new ExpanderInvariant(simulation, checker, schedules);
    }

    void onEvent(Event event, ReadTracker.@Nullable Write write) {
        if (event instanceof StoreLost) {
            faulty.clear();
            repeats.clear();
            requestedLaunches.clear();
        } else if (event instanceof CloudEvent.TargetChanged change) {
            boolean ours = write != null
                    && change.to() > change.from()
                    && !write.by().lostItsLease()
                    && ReplacementInvariants.startedBy(write, change.group()) == 0
                    && isForPods(change.group(), write);
            forgetCancelled(change);
            requestedLaunches.put(change.group(), ours ? change.to() - change.from() : 0);

        } else if (event instanceof CloudEvent.Terminating terminating
                && terminating.cause() == CloudEvent.Cause.TERMINATED_BY_OUTRIGGER) {
            terminated.add(terminating.instance());
        } else if (event instanceof CloudEvent.Terminating terminating) {
            requestedLaunches.remove(terminating.instance().group());
        } else if (event instanceof CloudEvent.Launched launch
                && !launch.instance().group().isNodePool()) {
            onEvent(launch.instance());
        }
    }

    void check(Event event, ReadTracker.Write write) {
        if (event instanceof CloudEvent.TargetChanged change
                && change.to()
                        > Math.max(change.from(), change.group().liveInstances().size())
                && isForPods(change.group(), write)
                && ReplacementInvariants.startedBy(write, change.group()) == 0) {
            int count = write.call().is(Call.Kind.LAUNCH_IN_ZONE)
                    ? write.call().argument(Integer.class)
                    : change.to() - write.call().argument(NodeGroup.class).target();
            // A cancellation that lands after someone has lowered the target further orders nothing that the scan knew
            // of.
            checkRepeat(change.group(), Math.max(0, count), write);
            expander.check(change.group(), count, waiting(write.by().view), write);
        }
    }

    private void onEvent(SimulatedInstance instance) {
        Group group = instance.group();
        lastLaunch.put(group, simulation.timeline().now());
        boolean ours = requestedLaunches.merge(group, -1, Integer::sum) >= 0;

        if (isCorrect(instance.bootOutcome())) {
            faulty.remove(group);
            repeats.remove(group);
        } else if (ours) {
            forgetAfterUpgrade(group);
            faulty.computeIfAbsent(group, none -> new ArrayList<>()).add(instance);
        } else if (faulty.containsKey(group)) {
            // Whoever launched it, a later node that takes the pods shows that the earlier fault is over.
            faulty.get(group).add(instance);
        }
    }

    /** Capacity that is cancelled before it launches costs nothing. */
    private void forgetCancelled(CloudEvent.TargetChanged change) {
        Group group = change.group();
        if (change.to() <= group.liveInstances().size()) {
            Instant launched = lastLaunch.getOrDefault(group, Instant.MIN);
            repeats.computeIfAbsent(group, none -> new ArrayList<>()).removeIf(launched::isBefore);
        }
    }

    private void forgetAfterUpgrade(Group group) {
        String version = group.view().templateVersion();
        if (!version.equals(versions.put(group, version))) {
            faulty.remove(group);
            repeats.remove(group);
        }
    }

    /** Whether the scale-up can only be for pending pods, because no minimum size or headroom applies. */
    private boolean isForPods(Group group, ReadTracker.Write write) {
        return !schedules.around(write.issued(), group, ScheduleModel.Bounds::minEnforced)
                && simulation.settings().get(SavingOptions.HEADROOM).isEmpty();
    }

    private void checkRepeat(Group group, int count, ReadTracker.Write write) {
        forgetAfterUpgrade(group);
        List<Workload> waiting = waiting(write.by().view).stream()
                .distinct()
                .filter(workload -> Capacity.ofNewNode(workload, group, simulation.cluster()) > 0)
                .toList();
        List<SimulatedInstance> failed = faulty.getOrDefault(group, List.of());
        if (waiting.isEmpty()
                || failed.isEmpty()
                || !failed.stream().allMatch(instance -> isUseless(instance, waiting))
                || failed.stream().noneMatch(instance -> faultWasVisible(instance, write.by()))) {
            return;
        }
        List<Instant> times = repeats.computeIfAbsent(group, none -> new ArrayList<>());
        times.removeIf(time -> simulation.timeline().since(time).compareTo(PERIOD) > 0);
        times.addAll(Collections.nCopies(count, simulation.timeline().now()));
        if (times.size() > mostRepeats()) {
            checker.reportViolation(
                    Invariant.NO_MONEY_IS_WASTED,
                    group.name() + " launches " + times.size() + " more instances in half an hour, although " + failed
                            + " could run none of the pending pods");
        }
    }

    /** A shorter configured back-off allows proportionally more launches. */
    long mostRepeats() {
        return MOST_REPEATS
                * Settings.DEFAULTS
                        .get(ScaleUpOptions.INITIAL_NODE_GROUP_BACKOFF_DURATION)
                        .toSeconds()
                / simulation
                        .settings()
                        .get(ScaleUpOptions.INITIAL_NODE_GROUP_BACKOFF_DURATION)
                        .toSeconds();
    }

    static boolean isUseless(SimulatedInstance instance, List<Workload> waiting) {
        return instance.bootOutcome() == BootOutcome.NEVER_REGISTERS
                || instance.bootOutcome() == BootOutcome.NEVER_READY
                || instance.node()
                        .filter(node -> waiting.stream()
                                .noneMatch(workload -> Capacity.suits(workload, asLaunched(instance, node.view()))))
                        .isPresent();
    }

    /** A later taint or cordon, by a person or because the kubelet stopped, says nothing about what the group launches. */
    private static Node asLaunched(SimulatedInstance instance, Node node) {
        List<Taint> taints = node.taints().stream()
                .filter(taint -> !taint.key().equals(OutsideActors.THIRD_PARTY_TAINT.key())
                        && !taint.key().equals(WellKnownTaints.UNREACHABLE))
                .toList();
        boolean cordoned = node.cordoned() && instance.bootOutcome() == BootOutcome.JOINS_CORDONED;
        return new NodeEdit(taints, cordoned, Labels.NONE, List.of(), Labels.NONE, List.of()).applyTo(node);
    }

    /**
     * Whether the scan could know of the fault: it saw the node Ready, or terminated the instance for not becoming
     * Ready.
     */
    boolean faultWasVisible(SimulatedInstance instance, ReadTracker by) {
        if (instance.bootOutcome() == BootOutcome.NEVER_REGISTERS
                || instance.bootOutcome() == BootOutcome.NEVER_READY) {
            return terminated.contains(instance);
        }
        return !instance.isTerminating()
                && by.view.nodes().stream()
                        .anyMatch(node -> node.ready()
                                && node.uid()
                                        .equals(instance.node()
                                                .orElseThrow()
                                                .view()
                                                .uid()));
    }

    /** One entry for each unbound pod. */
    List<Workload> waiting(Cluster view) {
        return view.pods().stream()
                .filter(pod -> pod.nodeName() == null && !pod.isDaemon())
                .<Workload>flatMap(pod ->
                        simulation.cluster().workloads().stream().filter(workload -> Capacity.isOf(workload, pod)))
                .toList();
    }

    /** Whether the node eventually becomes Ready and matches the template. */
    static boolean isCorrect(BootOutcome outcome) {
        return switch (outcome) {
            case WORKS,
                    REGISTERS_LATE,
                    COMPLETES_LATE,
                    SHORT_PROVIDER_ID,
                    FOREIGN_PROVIDER_ID,
                    UNMATCHABLE,
                    CRASHES_WORKLOADS,
                    CRASHES_ALL_PODS -> true;
            case NEVER_REGISTERS, NEVER_READY, JOINS_TAINTED, JOINS_CORDONED, JOINS_SMALLER, JOINS_INCOMPLETE -> false;
        };
    }
}
