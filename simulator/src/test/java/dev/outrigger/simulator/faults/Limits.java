package dev.outrigger.simulator.faults;

import dev.outrigger.engine.group.Instance;
import dev.outrigger.engine.settings.GeneralOptions;
import dev.outrigger.engine.settings.SavingOptions;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.time.Event;
import java.util.Optional;
import java.util.function.Predicate;

/** The invariant on bounds: a group's own, its windows', and the cluster's limits on nodes and cost. */
final class Limits {
    private static final double ROUNDING = 1e-6;

    private final Simulation simulation;
    private final Referee referee;
    private final Timetable timetable;

    Limits(Simulation simulation, Referee referee, Timetable timetable) {
        this.simulation = simulation;
        this.referee = referee;
        this.timetable = timetable;
    }

    void judge(Event event, Witness.Write write) {
        if (event instanceof CloudEvent.TargetChanged change && change.to() > change.from()) {
            judgeGrowth(change, write);
        } else if (event instanceof CloudEvent.TargetChanged change && change.to() < change.from()) {
            require(change, write, terms -> change.to() >= terms.min() && !terms.frozen());
            if (isScheduled(write)) {
                require(change, write, terms -> terms.capped() && change.to() >= terms.max());
            }
        } else if (event instanceof ClusterEvent.PodEvicted evicted) {
            evicted.pod()
                    .node()
                    .map(timetable::groupOf)
                    .filter(group -> !timetable.around(write.issued(), group, terms -> !terms.frozen()))
                    .ifPresent(group -> referee.breach(
                            Invariant.NO_BOUND_IS_PASSED,
                            "a window forbids removals from " + group.name(),
                            Optional.empty()));
        }
    }

    /** Whether the group could have one more node now. */
    boolean allowOneMore(Group group) {
        long leftBehind = simulation.cluster().nodes().stream()
                .filter(node -> simulation.cloud().groups().stream()
                        .noneMatch(any -> any.nodes().contains(node)))
                .count();
        return group.target() < timetable.now(group).max()
                && passed(group, 1, leftBehind).isEmpty();
    }

    private void judgeGrowth(CloudEvent.TargetChanged change, Witness.Write write) {
        Group group = change.group();
        require(change, write, terms -> change.to() <= terms.max());
        passed(group, change.to() - change.from(), 0)
                .ifPresent(detail -> referee.breach(
                        Invariant.NO_BOUND_IS_PASSED, detail, GroupWindows.outsideChangeOfAny(write, group)));
    }

    private void require(CloudEvent.TargetChanged change, Witness.Write write, Predicate<Timetable.Terms> allowed) {
        if (!timetable.around(write.issued(), change.group(), allowed)) {
            referee.breach(
                    Invariant.NO_BOUND_IS_PASSED,
                    change.describe() + " under " + timetable.now(change.group()),
                    GroupWindows.outsideChange(write, change.group()));
        }
    }

    /** Only a window's maximum justifies such a removal, until a call for it may have been taken. */
    private static boolean isScheduled(Witness.Write write) {
        return write.call().is(Call.Kind.TERMINATE)
                && write.by().stored.removals().stream()
                        .anyMatch(removal -> removal.cause().isScheduled()
                                && !removal.uncertain()
                                && removal.instanceId()
                                        .equals(write.call()
                                                .argument(Instance.class)
                                                .id()));
    }

    private Optional<String> passed(Group grown, int added, long otherNodes) {
        int mostNodes = simulation.settings().get(GeneralOptions.MAX_NODES_TOTAL);
        double mostCost = simulation.settings().get(SavingOptions.MAX_HOURLY_COST);
        long nodes = otherNodes + added;
        double cost = added * price(grown).orElse(Double.POSITIVE_INFINITY);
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
