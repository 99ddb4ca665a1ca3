package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.placement.Needs;
import dev.outrigger.engine.placement.Tenant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Pending pods that are interchangeable. They are placed in order, so the placed ones always come first. */
final class Batch {
    private final List<Tenant> tenants = new ArrayList<>();
    private int placed;
    private int setAside;

    /** Keeps their order, so only neighbours share a batch. */
    static List<Batch> runsOf(List<Tenant> tenants) {
        List<Batch> runs = new ArrayList<>();
        for (Tenant tenant : tenants) {
            if (runs.isEmpty() || !runs.get(runs.size() - 1).needs().equals(tenant.needs())) {
                runs.add(new Batch());
            }
            runs.get(runs.size() - 1).add(tenant);
        }
        return runs;
    }

    void add(Tenant tenant) {
        tenants.add(tenant);
    }

    List<Tenant> tenants() {
        return tenants;
    }

    Tenant sample() {
        return tenants.get(0);
    }

    Needs needs() {
        return sample().needs();
    }

    int priority() {
        return sample().pod().shape().priority();
    }

    /** Read from the tenants themselves, so that it follows every trial that is rolled back. */
    int waiting() {
        while (placed > 0 && tenants.get(placed - 1).host() == null) {
            placed--;
        }
        while (placed < tenants.size() && tenants.get(placed).host() != null) {
            placed++;
        }
        return tenants.size() - setAside - placed;
    }

    boolean isWaiting() {
        return waiting() > 0;
    }

    /** Only while it {@link #isWaiting}. */
    Tenant next() {
        return tenants.get(tenants.size() - setAside - waiting());
    }

    /** At most so many of its waiting pods, as a batch of their own. */
    Batch next(int count) {
        Batch part = new Batch();
        unplaced().stream().limit(count).forEach(part::add);
        return part;
    }

    List<Tenant> unplaced() {
        int end = tenants.size() - setAside;
        return tenants.subList(end - waiting(), end);
    }

    /** Returns so many of its waiting pods, which no longer count as waiting although they have no host. */
    List<Tenant> setAside(int count) {
        List<Tenant> unplaced = unplaced();
        setAside += count;
        return unplaced.subList(unplaced.size() - count, unplaced.size());
    }

    static int waiting(List<Batch> batches) {
        return batches.stream().mapToInt(Batch::waiting).sum();
    }

    /** Offers each batch's pods to {@code place}, again and again for as long as that lets a further one in. */
    static void placeAll(List<Batch> batches, Predicate<Tenant> place) {
        List<Batch> round = batches;
        while (!round.isEmpty()) {
            boolean progress = false;
            for (Batch batch : round) {
                while (batch.isWaiting() && place.test(batch.next())) {
                    progress = true;
                }
            }
            round = progress
                    ? round.stream()
                            .filter(batch -> batch.isWaiting() && batch.needs().dependsOnOthers())
                            .toList()
                    : List.of();
        }
    }
}
