package dev.outrigger.simulator.faults;

import dev.outrigger.engine.model.Budget;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Toleration;
import dev.outrigger.engine.settings.GeneralOptions;
import dev.outrigger.engine.settings.ScaleDownOptions;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cluster.Scheduler;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.cluster.SimulatedPod;
import dev.outrigger.simulator.cluster.Workload;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The invariants on how things end: what Outrigger has still to do. */
final class Convergence {
    private final Simulation simulation;
    private final OwnMarks marks;

    Convergence(Simulation simulation, OwnMarks marks) {
        this.simulation = simulation;
        this.marks = marks;
    }

    Optional<Violation> workLeft() {
        return first(Invariant.EVERY_POD_THAT_CAN_RUN_DOES, podsThatCouldRun())
                .or(() -> first(Invariant.NO_TAINT_IS_LEFT, marksLeft()))
                .or(() -> first(
                        Invariant.EVERY_UNNEEDED_NODE_GOES,
                        simulation.cloud().groups().stream().flatMap(this::surplus)))
                .or(() -> first(
                        Invariant.EVERY_UNNEEDED_NODE_GOES,
                        simulation.store().state().removals().stream().map(open -> open + " is still open")));
    }

    private static Optional<Violation> first(Invariant invariant, Stream<String> details) {
        return details.findFirst().map(detail -> new Violation(invariant, detail));
    }

    private Stream<String> podsThatCouldRun() {
        int limit = simulation.settings().get(GeneralOptions.MAX_NODES_TOTAL);
        long leftBehind = simulation.cluster().nodes().stream()
                .filter(node -> !hasMachine(node))
                .count();
        if (limit > 0
                && leftBehind
                                + simulation.cloud().groups().stream()
                                        .mapToInt(Group::target)
                                        .sum()
                        >= limit) {
            return Stream.empty();
        }
        return simulation.cluster().unschedulablePods().stream()
                .flatMap(pod -> simulation.cloud().groups().stream()
                        .filter(group -> group.target() < group.max()
                                && Capacity.ofNewNode(pod.workload(), group, simulation.cluster()) > 0)
                        .map(group -> pod.key() + " would fit on a new node of " + group.name()));
    }

    private Stream<String> marksLeft() {
        return simulation.cluster().nodes().stream()
                .filter(node -> !marks.on(node).isEmpty())
                .map(node -> node.name() + " carries " + marks.on(node));
    }

    private boolean hasMachine(SimulatedNode node) {
        return simulation.cloud().groups().stream()
                .anyMatch(group -> group.nodes().contains(node));
    }

    private Stream<String> surplus(Group group) {
        if (group.target() <= group.min()) {
            return Stream.empty();
        }
        // A node that does not work cannot make up a minimum in place of one that does.
        long working =
                group.nodes().stream().filter(node -> node.view().ready()).count();
        return group.liveMachines().stream()
                .filter(machine -> machine.node()
                        .map(node -> (working > group.min() || !node.view().ready()) && isPlainlyUnneeded(node))
                        .orElse(true))
                .map(machine -> machine + " is still there");
    }

    /** Only where any order of placing its pods would succeed, so that no packing heuristic is asked to be optimal. */
    private boolean isPlainlyUnneeded(SimulatedNode node) {
        List<SimulatedPod> moving = node.pods().stream()
                .filter(pod -> pod.isActive() && !pod.isDaemon())
                .toList();
        Map<Workload, Long> counts = moving.stream()
                .collect(Collectors.groupingBy(SimulatedPod::workload, LinkedHashMap::new, Collectors.counting()));
        double used = Capacity.utilization(
                node.view(), node.pods().stream().map(SimulatedPod::view).toList());
        if (used >= simulation.settings().get(ScaleDownOptions.UTILIZATION_THRESHOLD)
                || moving.stream()
                        .anyMatch(pod -> Harm.isProtected(pod)
                                || pod.shape().tolerations().contains(Toleration.exists("")))
                || counts.entrySet().stream().anyMatch(entry -> entry.getValue() > evictionsAllowed(entry.getKey()))) {
            return false;
        }
        List<SimulatedNode> others = simulation.cluster().nodes().stream()
                .filter(other -> !other.equals(node)
                        && other.view().ready()
                        && !other.view().cordoned())
                .toList();
        if (counts.size() <= 1) {
            return counts.entrySet().stream()
                    .allMatch(entry -> others.stream()
                                    .mapToLong(other -> Capacity.ofNode(entry.getKey(), other))
                                    .sum()
                            >= entry.getValue());
        }
        Resources together = moving.stream().map(pod -> pod.shape().requests()).reduce(Resources.NONE, Resources::plus);
        return others.stream()
                .anyMatch(other -> moving.stream().allMatch(pod -> Scheduler.fits(pod.workload(), other))
                        && together.cpu() <= Capacity.free(other, Resources.CPU)
                        && together.memory() <= Capacity.free(other, Resources.MEMORY));
    }

    private static int evictionsAllowed(Workload workload) {
        int byBudget = workload.budget().map(Budget::disruptionsAllowed).orElse(Integer.MAX_VALUE);
        return workload.kind() == Workload.Kind.JOB ? Math.min(byBudget, workload.failuresLeft()) : byBudget;
    }
}
