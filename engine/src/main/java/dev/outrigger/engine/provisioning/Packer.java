package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.PodGroup;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Packs pods onto as few nodes as it can. It uses first-fit, and slower methods only where they could do better. */
final class Packer {

    /** An estimate for more pods than this uses only first-fit. The chosen pool is then packed with all methods. */
    private static final int CAREFUL_ESTIMATE = 200;

    /** An estimate for more kinds of pod than this packs an even sample of them. */
    private static final int KINDS_IN_AN_ESTIMATE = 200;

    private record Attempt(Supplier<Packing> method, Packing packing, boolean improvable) {}

    private final Placement placement;
    private final Predicate<PodInfo> placeElsewhere;
    private final StepBudget budget;

    Packer(Placement placement, Predicate<PodInfo> placeElsewhere, StepBudget budget) {
        this.budget = budget;
        this.placement = placement;
        this.placeElsewhere = placeElsewhere;
    }

    /** Finds the best packing and leaves it in the placement. */
    Packing pack(List<PodGroup> podGroups, NodeSource source) {
        return budget.allowsAlternatives() ? best(podGroups, source).get() : firstFit(podGroups, source);
    }

    /** Packs the pods, returns the result of {@code measure}, and undoes the packing. */
    <T> T estimate(List<PodGroup> podGroups, NodeSource source, Function<Packing, T> measure) {
        boolean careful = PodGroup.waiting(podGroups) <= CAREFUL_ESTIMATE && budget.allowsCarefulEstimates();
        Supplier<Packing> method = careful ? best(podGroups, source) : () -> firstFit(sample(podGroups), source);
        return placement.undoLog().dryRun(() -> measure.apply(method.get()));
    }

    private static List<PodGroup> sample(List<PodGroup> podGroups) {
        int stride = (podGroups.size() + KINDS_IN_AN_ESTIMATE - 1) / KINDS_IN_AN_ESTIMATE;
        return IntStream.iterate(0, index -> index < podGroups.size(), index -> index + stride)
                .mapToObj(podGroups::get)
                .toList();
    }

    /** Each method is tried and undone. They are deterministic, so running the winner again gives the same packing. */
    private Supplier<Packing> best(List<PodGroup> podGroups, NodeSource source) {
        Attempt best = attempt(podGroups, () -> firstFit(podGroups, source));
        if (best.improvable()) {
            best = better(best, attempt(podGroups, () -> fullestFirst(podGroups, source)));
        }
        int waiting = PodGroup.waiting(podGroups);
        if (best.improvable() && waiting > best.packing().placed().size() && waiting <= Backtracking.MOST_PODS) {
            List<PodInfo> all = podGroups.stream()
                    .flatMap(podGroup -> podGroup.unplaced().stream())
                    .toList();
            best = better(
                    best, search(podGroups, source, all, best.packing().nodes().size()));
        }
        for (Attempt before = null;
                !best.equals(before)
                        && best.improvable()
                        && best.packing().placed().size() <= Backtracking.MOST_PODS; ) {
            before = best;
            best = better(
                    best,
                    search(
                            podGroups,
                            source,
                            best.packing().placed(),
                            best.packing().nodes().size() - 1));
        }
        return best.method();
    }

    private Packing firstFit(List<PodGroup> podGroups, NodeSource source) {
        return new FirstFit(placement, source, placeElsewhere, Packing.empty()).pack(podGroups);
    }

    private Packing fullestFirst(List<PodGroup> podGroups, NodeSource source) {
        Map<Boolean, List<PodGroup>> byConstraint = podGroups.stream()
                .collect(Collectors.partitioningBy(
                        podGroup -> podGroup.constraints().isConstrained()));
        return new FullestFirst(
                        placement,
                        source,
                        firstFit(byConstraint.getOrDefault(true, List.of()), source),
                        byConstraint.getOrDefault(false, List.of()))
                .pack();
    }

    private Attempt search(List<PodGroup> podGroups, NodeSource source, List<PodInfo> pods, int mostNodes) {
        return attempt(
                podGroups,
                budget.startSearch()
                        ? () -> new Backtracking(placement, source, pods, mostNodes).pack()
                        : Packing::empty);
    }

    private Attempt attempt(List<PodGroup> podGroups, Supplier<Packing> method) {
        return placement.undoLog().dryRun(() -> {
            Packing packing = method.get();
            boolean stranded = podGroups.stream()
                    .anyMatch(podGroup ->
                            podGroup.isWaiting() && !podGroup.constraints().dependsOnOthers());
            return new Attempt(
                    method,
                    packing,
                    packing.hasNodeToSpare() || (stranded && !packing.nodes().isEmpty()));
        });
    }

    private static Attempt better(Attempt current, Attempt other) {
        return other.packing().beats(current.packing()) ? other : current;
    }
}
