package dev.outrigger.simulator.faults;

import dev.outrigger.engine.config.Option;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.DrainPolicy;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import dev.outrigger.simulator.ScanCompleted;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cloud.SimulatedInstance;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.cluster.SimulatedPod;
import dev.outrigger.simulator.time.Event;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks cool-downs, removal parallelism and the back-off after a failed launch. Losing the state resets all three. */
final class RateLimitInvariants {
    private final Simulation simulation;
    private final InvariantChecker checker;
    /** Groups whose new nodes may not have taken their pending pods. Such nodes are removed without a cool-down. */
    private final Set<String> possiblyUseless = new HashSet<>();

    private final Map<String, List<Instant>> cancellations = new HashMap<>();
    private final Set<String> scalingUp = new HashSet<>();
    private Instant lastGrowth = Instant.EPOCH;
    private Instant lastFailedDrain = Instant.EPOCH;

    RateLimitInvariants(Simulation simulation, InvariantChecker checker) {
        this.simulation = simulation;
        this.checker = checker;
    }

    void onEvent(Event event, ReadTracker.@Nullable Write write) {
        if (event instanceof StoreLost) {
            lastGrowth = Instant.EPOCH;
            lastFailedDrain = Instant.EPOCH;
            cancellations.clear();
        } else if (event instanceof ScanCompleted scanned
                && scanned.scan().state().equals(simulation.store().state())) {
            scanned.scan().actions().forEach(this::onEvent);

        } else if (event instanceof CloudEvent.Launched launch && isSuspect(launch.instance())) {
            possiblyUseless.add(launch.instance().group().name());
        } else if (event instanceof ClusterEvent.ReadinessChanged change && diesUnused(change)) {
            possiblyUseless.add(change.node().view().labels().get(Group.POOL_LABEL));
        } else if (event instanceof ClusterEvent.NodeEdited edit && !edit.byOutrigger()) {
            possiblyUseless.add(edit.after().labels().get(Group.POOL_LABEL));
        } else if (event instanceof CloudEvent.TargetChanged change && write != null && change.to() > change.from()) {
            checkGrowth(change.group(), write);
        }
    }

    /** Called when a node's removal is stored, unless a schedule or a replacement caused the removal. */
    void checkCoolDowns(Removal removal) {
        if (!possiblyUseless.contains(removal.pool()) && !diedWhileStarting(removal)) {
            require(lastGrowth, ScaleDownOptions.DELAY_AFTER_ADD, removal);
            require(lastFailedDrain, ScaleDownOptions.DELAY_AFTER_FAILURE, removal);
        }
    }

    /** A node that dies within its time to start looks like one that was never ready, so its whole order counts as failed. */
    private boolean diesUnused(ClusterEvent.ReadinessChanged change) {
        return !change.node().kubeletRuns()
                && change.node().view().created().isAfter(Timeline.START)
                && change.node().pods().stream().allMatch(SimulatedPod::isDaemon)
                && simulation
                                .timeline()
                                .since(change.node().view().created())
                                .compareTo(simulation
                                        .settings()
                                        .get(ScaleUpOptions.MAX_NODE_STARTUP_TIME)
                                        .plus(InvariantChecker.CLOCK_TOLERANCE))
                        < 0;
    }

    /** Such a node is from a failed scale-up, however well its instance booted. */
    private boolean diedWhileStarting(Removal removal) {
        return simulation
                .cluster()
                .node(removal.subject())
                .map(SimulatedNode::view)
                .filter(node -> !node.ready()
                        && node.readinessSince()
                                .isBefore(node.created()
                                        .plus(simulation.settings().get(ScaleUpOptions.MAX_NODE_STARTUP_TIME))))
                .isPresent();
    }

    void checkParallelism(Removal started, State state) {
        List<Removal> open = state.removals().stream()
                .filter(removal -> removal.node() != null
                        && removal.phase() != Removal.Phase.SHUTTING_DOWN
                        && !isRecovered(removal, state)
                        && !removal.policy().isInterrupted()
                        && !removal.policy().isRoll())
                .toList();
        long drains = open.stream().filter(removal -> isDrain(removal, state)).count();
        if (open.size() > simulation.settings().get(ScaleDownOptions.MAX_SCALE_DOWN_PARALLELISM)
                || (isDrain(started, state)
                        && drains > simulation.settings().get(ScaleDownOptions.MAX_DRAIN_PARALLELISM))) {
            checker.reportViolation(
                    Invariant.PARALLELISM_HOLDS, open.size() + " removals are open, " + drains + " of them drains");
        }
    }

    private void onEvent(Action action) {
        switch (action.kind()) {
            case GREW -> {
                lastGrowth = action.at();
                scalingUp.add(action.group());
            }
            case CAPACITY_CANCELLED -> {
                if (scalingUp.remove(action.group())) {
                    cancellations
                            .computeIfAbsent(action.group(), none -> new ArrayList<>())
                            .add(action.at());
                }
            }
            case REMOVAL_ABANDONED ->
                lastFailedDrain =
                        action.subject().startsWith("i-") || action.message().contains("Node object is gone")
                                ? lastFailedDrain
                                : action.at();
            default -> {}
        }
    }

    /**
     * Checks the back-off. One cancellation may belong to a back-off that began much earlier, but two within the
     * back-off duration show that none was applied.
     */
    private void checkGrowth(Group group, ReadTracker.Write write) {
        Duration backOff = simulation
                .settings()
                .get(ScaleUpOptions.INITIAL_NODE_GROUP_BACKOFF_DURATION)
                .minus(InvariantChecker.CLOCK_TOLERANCE);
        long recent = cancellations.getOrDefault(group.name(), List.of()).stream()
                .filter(time -> simulation.timeline().since(time).compareTo(backOff) < 0)
                .count();
        if (recent > 1
                && !write.by().lostItsLease()
                && group.target() >= group.liveInstances().size()) {
            checker.reportViolation(
                    Invariant.FAILED_LAUNCHES_BACK_OFF,
                    group.name() + " grows right after " + recent + " failed scale-ups");
        }
    }

    private void require(Instant since, Option<Duration> delay, Removal removal) {
        Duration passed = simulation.timeline().since(since);
        if (passed.plus(InvariantChecker.CLOCK_TOLERANCE)
                        .compareTo(simulation.settings().get(delay))
                < 0) {
            checker.reportViolation(
                    Invariant.COOL_DOWNS_HOLD,
                    removal.subject() + " is removed " + passed.toSeconds() + "s into " + delay.key());
        }
    }

    private boolean isSuspect(SimulatedInstance instance) {
        Group group = instance.group();
        if (group.isNodePool()) {
            return instance.bootOutcome() != BootOutcome.WORKS;
        }
        return instance.bootOutcome() != BootOutcome.WORKS
                || isInZoneThatAPendingPodCannotUse(instance)
                || (!group.givesTemplate() && !group.template().taints().isEmpty())
                || group.zones().stream()
                        .anyMatch(zone -> group.liveInstancesIn(zone) < group.liveInstancesIn(instance.zone()));
    }

    private static boolean isDrain(Removal removal, State state) {
        return state.commandOf(removal).orElseThrow().reason() == CommandReason.UNDERUSED;
    }

    /**
     * Whether the removal was recovered after its command was lost or its window closed. Its instance may already have
     * been terminating, so it does not count towards parallelism.
     */
    private static boolean isRecovered(Removal removal, State state) {
        return removal.policy().equals(DrainPolicy.MOVE_PODS_IN_BULK)
                && state.commandOf(removal).orElseThrow().reason() != CommandReason.UNREADY;
    }

    private boolean isInZoneThatAPendingPodCannotUse(SimulatedInstance instance) {
        Group group = instance.group();
        return group.zones().size() > 1
                && simulation.cluster().unschedulablePods().stream()
                        .anyMatch(pod -> !simulation
                                .cluster()
                                .zoneAdmits(
                                        pod.workload(),
                                        group.nodeIn(instance.zone()).labels()));
    }
}
