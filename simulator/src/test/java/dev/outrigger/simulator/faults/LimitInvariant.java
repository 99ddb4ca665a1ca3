package dev.outrigger.simulator.faults;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cloud.SimulatedInstance;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.time.Event;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Checks size limits: each group's minimum and maximum, its schedules, and the cluster's node and cost limits. */
final class LimitInvariant {
    private static final double ROUNDING = 1e-6;

    private final Simulation simulation;
    private final InvariantChecker checker;
    private final ScheduleModel schedules;

    LimitInvariant(Simulation simulation, InvariantChecker checker, ScheduleModel schedules) {
        this.simulation = simulation;
        this.checker = checker;
        this.schedules = schedules;
    }

    void check(Event event, ReadTracker.Write write) {
        if (event instanceof CloudEvent.TargetChanged change && change.to() > change.from()) {
            // Raising the target to the number of existing instances launches nothing.
            if (change.to() > change.group().liveInstances().size()) {
                checkGrowth(change, write);
            }
        } else if (event instanceof CloudEvent.TargetChanged change && change.to() < change.from()) {
            require(
                    change,
                    write,
                    (bounds, slack) -> change.to() + slack >= bounds.min()
                            && (!bounds.frozen() || (slack > 0 && wasGrowth(write))));
            if (isScheduled(write)) {
                require(change, write, (bounds, slack) -> bounds.capped() && change.to() + slack >= bounds.max());
            }
        } else if (event instanceof ClusterEvent.PodEvicted evicted) {
            evicted.pod()
                    .node()
                    .filter(node -> !checker.lifecycle.isInterrupted(node))
                    .map(schedules::groupOf)
                    .filter(group -> !schedules.around(write.issued(), group, bounds -> !bounds.frozen()))
                    .ifPresent(group -> checker.reportViolation(
                            Invariant.NO_BOUND_IS_PASSED,
                            "a window forbids removals from " + group.name(),
                            Optional.empty()));
        }
    }

    /** Whether the group could have one more node now. */
    boolean allowOneMore(Group group) {
        return allowMore(group, 1);
    }

    boolean allowMore(Group group, int count) {
        return group.target() + count <= schedules.now(group).max()
                && allowInCluster(count, count * price(group).orElse(Double.POSITIVE_INFINITY));
    }

    /** Whether the cluster's limits allow so many more nodes, at this price together. */
    boolean allowInCluster(int count, double price) {
        long leftBehind = simulation.cluster().nodes().stream()
                .filter(node -> simulation.cloud().groupsAndPools().stream()
                        .flatMap(any -> any.liveInstances().stream())
                        .noneMatch(instance -> instance.bootOutcome() != BootOutcome.UNMATCHABLE
                                && instance.node().equals(Optional.of(node))))
                .count();
        return passed(count + leftBehind, price + unmatchedPoolCost(), 0).isEmpty();
    }

    private void checkGrowth(CloudEvent.TargetChanged change, ReadTracker.Write write) {
        Group group = change.group();
        if (change.to() <= write.call().argument(NodeGroup.class).filled()) {
            checker.reportViolation(
                    Invariant.NO_BOUND_IS_PASSED,
                    change.describe() + " for instances that are gone",
                    Excuse.RESIZED_BY_OTHERS.when(
                            change.to() - group.liveInstances().size() <= OutsideChanges.of(write, group)));
            return;
        }
        require(change, write, (bounds, slack) -> change.to() - slack <= bounds.max());
        int added = change.to() - change.from();
        checkCluster(added, added * price(group).orElse(Double.POSITIVE_INFINITY), write, group);
    }

    /** Checks the cluster's limits for nodes that a write is about to add. */
    void checkCluster(int count, double price, ReadTracker.Write write, Group group) {
        passed(count, price, 0).ifPresent(detail -> {
            int outside = OutsideChanges.ofAny(write, group);

            checker.reportViolation(
                    Invariant.NO_BOUND_IS_PASSED,
                    detail,
                    Excuse.RESIZED_BY_OTHERS.when(passed(count, price, outside).isEmpty()));
        });
    }

    /** A pool's node that matches no instance counts beside the instance that it really runs on. */
    private double unmatchedPoolCost() {
        return poolInstances()
                .filter(instance -> instance.bootOutcome() == BootOutcome.UNMATCHABLE)
                .mapToDouble(LimitInvariant::price)
                .sum();
    }

    private Stream<SimulatedInstance> poolInstances() {
        return simulation.cloud().nodePools().all().stream().flatMap(pool -> pool.liveInstances().stream());
    }

    static double price(SimulatedInstance ofPool) {
        return ofPool.purchase().orElseThrow().hourlyPrice();
    }

    /**
     * Reports a violation unless {@code allowed} holds. It is excused if {@code allowed} holds with a slack equal to
     * what others changed since the last read.
     */
    private void require(
            CloudEvent.TargetChanged change,
            ReadTracker.Write write,
            BiPredicate<ScheduleModel.Bounds, Integer> allowed) {
        Group group = change.group();
        if (!schedules.around(write.issued(), group, bounds -> allowed.test(bounds, 0))) {
            int slack = OutsideChanges.of(write, group);
            checker.reportViolation(
                    Invariant.NO_BOUND_IS_PASSED,
                    change.describe() + " under " + schedules.now(group),
                    Excuse.RESIZED_BY_OTHERS.when(
                            schedules.around(write.issued(), group, bounds -> allowed.test(bounds, slack))));
        }
    }

    private static boolean wasGrowth(ReadTracker.Write write) {
        return write.call().is(Call.Kind.RESIZE)
                && write.call().argument(Integer.class)
                        > write.call().argument(NodeGroup.class).target();
    }

    /**
     * Whether the termination needs a schedule's maximum to justify it. It does not once an earlier call may have
     * succeeded.
     */
    private static boolean isScheduled(ReadTracker.Write write) {
        return write.call().is(Call.Kind.TERMINATE)
                && write.by().stored.removals().stream()
                        .anyMatch(removal -> removal.policy().shrinksToMaximum()
                                && !removal.uncertain()
                                && removal.instanceId()
                                        .equals(write.call()
                                                .argument(Instance.class)
                                                .id()));
    }

    /** Describes the exceeded cluster limit, if any, ignoring {@code slack} instances of the highest price. */
    private Optional<String> passed(long added, double addedCost, int slack) {
        int mostNodes = simulation.settings().get(GeneralOptions.MAX_NODES_TOTAL);
        double mostCost = simulation.settings().get(SavingOptions.MAX_HOURLY_COST);
        long nodes = added - slack + poolInstances().count();
        double cost =
                addedCost + poolInstances().mapToDouble(LimitInvariant::price).sum();
        cost -= slack
                * DoubleStream.concat(
                                simulation.cloud().groups().stream()
                                        .mapToDouble(group -> price(group).orElse(0.0)),
                                poolInstances().mapToDouble(LimitInvariant::price))
                        .max()
                        .orElse(0);
        for (Group group : simulation.cloud().groups()) {
            nodes += group.target();
            cost += group.target() * price(group).orElse(0.0);
        }
        return (mostNodes > 0 && nodes > mostNodes) || (mostCost > 0 && cost > mostCost + ROUNDING)
                ? Optional.of(nodes + " nodes in all, for " + cost + " an hour")
                : Optional.empty();
    }

    private static Optional<Double> price(Group group) {
        return Optional.ofNullable(group.view().hourlyPrice());
    }
}
