package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Tenant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Packs pods onto as few hosts as it can find: first-fit, and the slower ways only where they could do better. */
final class Packer {
    /** One decision runs so many backtracking searches at most, however many groups and rounds it has. */
    private static final int SEARCHES = 24;
    /** An estimate for more pods than this is first-fit alone; the group that wins is then packed in full. */
    private static final int CAREFUL_ESTIMATE = 200;

    private record Attempt(Supplier<Packing> method, Packing packing, boolean improvable) {}

    private final Room room;
    private final Predicate<Tenant> placeElsewhere;
    private int searchesLeft = SEARCHES;

    Packer(Room room, Predicate<Tenant> placeElsewhere) {
        this.room = room;
        this.placeElsewhere = placeElsewhere;
    }

    /** Leaves the best packing in the room. */
    Packing pack(List<Batch> batches, Supply supply) {
        return best(batches, supply).get();
    }

    /** What {@code measure} makes of a good packing, which is then undone. */
    <T> T estimate(List<Batch> batches, Supply supply, Function<Packing, T> measure) {
        boolean careful = Batch.waiting(batches) <= CAREFUL_ESTIMATE && searchesLeft > SEARCHES / 2;
        Supplier<Packing> method = careful ? best(batches, supply) : () -> firstFit(batches, supply);
        return room.journal().tryOut(() -> measure.apply(method.get()));
    }

    /** Each method is tried and undone. They are deterministic, so running the winner again gives the same packing. */
    private Supplier<Packing> best(List<Batch> batches, Supply supply) {
        Attempt best = attempt(batches, () -> firstFit(batches, supply));
        if (best.improvable()) {
            best = better(best, attempt(batches, () -> fullestFirst(batches, supply)));
        }
        int waiting = Batch.waiting(batches);
        if (best.improvable() && waiting > best.packing().placed().size() && waiting <= Backtracking.MOST_PODS) {
            List<Tenant> all =
                    batches.stream().flatMap(batch -> batch.unplaced().stream()).toList();
            best = better(
                    best, search(batches, supply, all, best.packing().hosts().size()));
        }
        for (Attempt before = null;
                !best.equals(before)
                        && best.improvable()
                        && best.packing().placed().size() <= Backtracking.MOST_PODS; ) {
            before = best;
            best = better(
                    best,
                    search(
                            batches,
                            supply,
                            best.packing().placed(),
                            best.packing().hosts().size() - 1));
        }
        return best.method();
    }

    private Packing firstFit(List<Batch> batches, Supply supply) {
        return new FirstFit(room, supply, placeElsewhere, Packing.empty()).pack(batches);
    }

    private Packing fullestFirst(List<Batch> batches, Supply supply) {
        Map<Boolean, List<Batch>> byConstraint = batches.stream()
                .collect(Collectors.partitioningBy(batch -> batch.needs().isConstrained()));
        return new FullestFirst(
                        room,
                        supply,
                        firstFit(byConstraint.getOrDefault(true, List.of()), supply),
                        byConstraint.getOrDefault(false, List.of()))
                .pack();
    }

    private Attempt search(List<Batch> batches, Supply supply, List<Tenant> tenants, int mostHosts) {
        return attempt(
                batches,
                searchesLeft-- > 0 ? () -> new Backtracking(room, supply, tenants, mostHosts).pack() : Packing::empty);
    }

    private Attempt attempt(List<Batch> batches, Supplier<Packing> method) {
        return room.journal().tryOut(() -> {
            Packing packing = method.get();
            boolean stranded = batches.stream()
                    .anyMatch(batch -> batch.isWaiting() && !batch.needs().dependsOnOthers());
            return new Attempt(
                    method,
                    packing,
                    packing.hasHostToSpare() || (stranded && !packing.hosts().isEmpty()));
        });
    }

    private static Attempt better(Attempt holder, Attempt challenger) {
        return challenger.packing().beats(holder.packing()) ? challenger : holder;
    }
}
