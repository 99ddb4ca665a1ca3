package dev.outrigger.simulator.faults;

import dev.outrigger.engine.config.ExpanderName;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.state.PodCount;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.Workload;
import java.util.List;
import java.util.Objects;

/**
 * Checks that a scale-up uses the group that the expander prefers. Only unambiguous cases are checked: unconstrained
 * pods that fit on no existing node, and two healthy groups that can each take all of them.
 */
final class ExpanderInvariant {
    private static final double MARGIN = 0.01;

    private final Simulation simulation;
    private final InvariantChecker checker;
    private final ScheduleModel schedules;

    ExpanderInvariant(Simulation simulation, InvariantChecker checker, ScheduleModel schedules) {
        this.simulation = simulation;
        this.checker = checker;
        this.schedules = schedules;
    }

    /** Checks one scale-up. {@code waiting} has one entry for each unbound pod. */
    void check(Group chosen, int count, List<Workload> waiting, ReadTracker.Write write) {
        ReadTracker by = write.by();
        List<Workload> pods = fitting(waiting, chosen);
        if (pods.isEmpty()
                || by.stored.resizes().size() != 1
                || !isEligible(chosen, 0, write)
                || !pods.stream().allMatch(Capacity::isUnconstrained)
                || by.stored.resizes().get(0).pods().stream()
                                .mapToInt(PodCount::count)
                                .sum()
                        != pods.size()) {
            return;
        }
        for (Group other : simulation.cloud().groups()) {
            if (!other.equals(chosen) && fitting(waiting, other).equals(pods) && !sharesGrowth(other, chosen)) {
                int nodes = Capacity.nodesFor(pods, other, simulation.cluster());
                if (isEligible(other, nodes, write)
                        && isWithinLimits(other, nodes, chosen, count)
                        && !aPartMayGoFirst(pods, score(other, nodes, pods))
                        && score(other, nodes, pods) + MARGIN < score(chosen, count, pods)) {
                    checker.reportViolation(
                            Invariant.NO_GROUP_IS_PLAINLY_WORSE, chosen.name() + " grows in place of " + other.name());
                }
            }
        }
    }

    /**
     * Least-waste chooses round by round. A group that suits only some of the pods can win the first round, and the next is decided for the
     * other pods alone. The first group's nodes are then dropped if the later ones have room for its pods.
     */
    private boolean aPartMayGoFirst(List<Workload> pods, double scoreOfAll) {
        return simulation.settings().get(ScaleUpOptions.EXPANDER).get(0) == ExpanderName.LEAST_WASTE
                && simulation.cloud().groups().stream().anyMatch(group -> {
                    List<Workload> part = fitting(pods, group);
                    return !part.isEmpty()
                            && part.size() < pods.size()
                            && score(group, Capacity.nodesFor(part, group, simulation.cluster()), part)
                                    < scoreOfAll + MARGIN;
                });
    }

    private List<Workload> fitting(List<Workload> waiting, Group group) {
        return waiting.stream()
                .filter(pod -> Capacity.ofNewNode(pod, group, simulation.cluster()) > 0)
                .toList();
    }

    private boolean isEligible(Group group, int nodes, ReadTracker.Write write) {
        return group.template().allocatable().get(TestGroup.GPU) == 0
                && ConsolidationInvariant.isHealthy(group, write.by().loaded)
                && ConsolidationInvariant.isHealthy(group, write.by().stored)
                && write.by().loaded.resizes().isEmpty()
                && write.by().loaded.removals().stream()
                        .noneMatch(removal -> removal.pool().equals(group.name()))
                && !schedules.around(write.issued(), group, ScheduleModel.Bounds::capped)
                && write.by().listing.groups().stream()
                        .anyMatch(listed -> listed.name().equals(group.name())
                                && listed.template() != null
                                && listed.target() == listed.filled()
                                && listed.target() + nodes <= listed.max());
    }

    /** An alternative with no more nodes and no higher cost than the chosen scale-up is within the same limits. */
    private boolean isWithinLimits(Group other, int nodes, Group chosen, int count) {
        return (simulation.settings().get(GeneralOptions.MAX_NODES_TOTAL) == 0 || nodes <= count)
                && (simulation.settings().get(SavingOptions.MAX_HOURLY_COST) == 0
                        || cost(other, nodes) <= cost(chosen, count));
    }

    private static double cost(Group group, int nodes) {
        return nodes * Objects.requireNonNullElse(group.view().hourlyPrice(), Double.POSITIVE_INFINITY);
    }

    private boolean sharesGrowth(Group one, Group other) {
        return simulation.settings().get(ScaleUpOptions.BALANCE_SIMILAR_NODE_GROUPS)
                && one.template().allocatable().equals(other.template().allocatable());
    }

    /** The expander's score, lower being better. Expanders that are not checked score all groups equally. */
    private double score(Group group, int nodes, List<Workload> pods) {
        Resources node = group.template().allocatable();
        Resources requested = pods.stream().map(pod -> pod.shape().requests()).reduce(Resources.NONE, Resources::plus);
        return switch (simulation.settings().get(ScaleUpOptions.EXPANDER).get(0)) {
            case PRICE -> cost(group, nodes);
            case CHEAPEST ->
                simulation.cloud().groups().stream().allMatch(any -> any.view().hourlyPrice() != null)
                        ? cost(group, nodes)
                        : 0;
            case LEAST_WASTE ->
                2
                        - (double) requested.cpu() / (nodes * node.cpu())
                        - (double) requested.memory() / (nodes * node.memory());
            default -> 0;
        };
    }
}
