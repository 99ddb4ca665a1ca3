package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Tenant;
import java.util.List;

/** Packs host by host, searching for the mix of pods that leaves the least of the scarce resources idle. */
final class FullestFirst {
    private static final int STEPS_PER_HOST = 1500;
    private static final int BATCHES_PER_HOST = 32;

    private final Room room;
    private final Supply supply;
    private final Packing packing;
    private final List<Batch> batches;
    private final List<String> resources;
    private final double[] weights;

    /** Adds to {@code packing}, whose hosts it fills first. The batches must be free of constraints. */
    FullestFirst(Room room, Supply supply, Packing packing, List<Batch> batches) {
        this.room = room;
        this.supply = supply;
        this.packing = packing;
        this.batches = batches;
        resources = batches.stream()
                .flatMap(batch -> batch.needs().requests().asMap().keySet().stream())
                .distinct()
                .toList();
        weights = resources.stream()
                .mapToDouble(name -> batches.stream()
                        .mapToDouble(batch -> (double) batch.waiting()
                                * batch.needs().requests().get(name))
                        .sum())
                .toArray();
    }

    Packing pack() {
        List.copyOf(packing.hosts()).forEach(this::fill);
        for (Batch batch : batches) {
            while (batch.isWaiting()) {
                // The largest pod left starts each host, or the large ones would all be left to the end.
                Host host = supply.open(batch.next());
                if (host == null) {
                    break;
                }
                packing.hosts().add(host);
                place(batch, host);
                fill(host);
            }
        }
        return packing;
    }

    private void fill(Host host) {
        List<Batch> fitting = batches.stream()
                .filter(batch -> batch.isWaiting() && room.fits(batch.next(), host))
                .limit(BATCHES_PER_HOST)
                .toList();
        int[] counts = new Mix(fitting, host).best();
        for (int index = 0; index < counts.length; index++) {
            for (int placed = 0;
                    placed < counts[index] && room.fits(fitting.get(index).next(), host);
                    placed++) {
                place(fitting.get(index), host);
            }
        }
        Batch.placeAll(batches, tenant -> room.fits(tenant, host) && place(tenant, host));
    }

    private void place(Batch batch, Host host) {
        place(batch.next(), host);
    }

    private boolean place(Tenant tenant, Host host) {
        room.place(tenant, host);
        return packing.placed().add(tenant);
    }

    /** A depth-first search over how many of each batch to take, most first. */
    private final class Mix {
        private final long[][] sizes;
        private final double[] values;
        private final int[] available;
        private final long[] free;
        private final int[] counts;
        private int[] best;
        private double bestValue;
        private int steps;

        Mix(List<Batch> fitting, Host host) {
            free = resources.stream().mapToLong(host::free).toArray();
            sizes = fitting.stream()
                    .map(batch -> resources.stream()
                            .mapToLong(batch.needs().requests()::get)
                            .toArray())
                    .toArray(long[][]::new);
            available = fitting.stream().mapToInt(Batch::waiting).toArray();
            values = new double[sizes.length];
            for (int resource = 0; resource < free.length; resource++) {
                double perHost = Math.max(1, host.spec().allocatable().get(resources.get(resource)));
                // A resource counts by the square of the hosts that it alone would take, so the scarcest one leads.
                double weight = Math.pow(weights[resource] / perHost, 2) / perHost;
                for (int batch = 0; batch < sizes.length; batch++) {
                    values[batch] += weight * sizes[batch][resource];
                }
            }
            counts = new int[sizes.length];
            best = counts.clone();
        }

        int[] best() {
            search(0, 0);
            return best;
        }

        private void search(int batch, double value) {
            if (value > bestValue * (1 + 1e-9)) {
                bestValue = value;
                best = counts.clone();
            }
            if (batch == sizes.length) {
                return;
            }
            long most = available[batch];
            for (int resource = 0; resource < free.length; resource++) {
                if (sizes[batch][resource] > 0) {
                    most = Math.min(most, Math.max(0, free[resource]) / sizes[batch][resource]);
                }
            }
            for (int count = (int) most; count >= 0 && steps++ < STEPS_PER_HOST; count--) {
                take(batch, count);
                search(batch + 1, value + count * values[batch]);
                take(batch, -count);
            }
        }

        private void take(int batch, int count) {
            counts[batch] += count;
            for (int resource = 0; resource < free.length; resource++) {
                free[resource] -= count * sizes[batch][resource];
            }
        }
    }
}
