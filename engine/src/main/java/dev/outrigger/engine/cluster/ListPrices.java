package dev.outrigger.engine.cluster;

import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The hourly price of a node of each pool, before reservations and discounts. An unknown price is estimated from the node's size. */
public final class ListPrices {
    // About what the large clouds ask for an hour on demand, in US dollars. Only their proportions matter.
    private static final double CORE = 0.031;
    private static final double GIB = 0.0042;
    private static final double GPU = 0.6;

    /** What a node of one pool has for workloads, and its price. */
    private record Room(double cpu, double memory, double gpus, double price) {}

    private final Map<NodePool, Double> prices = new HashMap<>();
    private final List<Room> rooms = new ArrayList<>();

    ListPrices(Collection<NodePool> pools) {
        // The highest known rate converts the currency, and keeps a guess from beating a price that is known.
        double rate = pools.stream()
                .filter(pool -> estimate(pool) > 0)
                .mapToDouble(pool -> pool.hourlyPrice().orElse(0.0) / estimate(pool))
                .filter(known -> known > 0)
                .max()
                .orElse(1);
        for (NodePool pool : pools) {
            prices.put(pool, pool.hourlyPrice().orElse(rate * (1 + 1e-6) * estimate(pool)));
            TemplateNode node = pool.template();
            if (node != null) {
                rooms.add(new Room(
                        (double) node.free(Resources.CPU),
                        (double) node.free(Resources.MEMORY),
                        gpus(node.shape().allocatable()),
                        of(pool)));
            }
        }
    }

    public double of(NodePool pool) {
        return prices.getOrDefault(pool, 0.0);
    }

    /** What these requests would cost if a fraction of a node could be had, of the pool that suits them best. Zero if none has the resources. */
    public double worthOf(Resources requests) {
        double cpu = (double) requests.cpu();
        double memory = (double) requests.memory();
        double gpus = gpus(requests);
        double least = Double.POSITIVE_INFINITY;
        for (Room room : rooms) {
            if (room.cpu() > 0 && room.memory() > 0 && (gpus == 0 || room.gpus() > 0)) {
                least = Math.min(
                        least,
                        room.price()
                                * Math.max(
                                        Math.max(cpu / room.cpu(), memory / room.memory()),
                                        gpus == 0 ? 0 : gpus / room.gpus()));
            }
        }
        return Double.isFinite(least) ? least : 0;
    }

    private static double estimate(NodePool pool) {
        TemplateNode node = pool.template();
        Resources size = node == null
                ? Resources.NONE
                : node.shape().capacity().max(node.shape().allocatable());
        return CORE * size.cpu() / 1000 + GIB * size.memory() / (1L << 30) + GPU * gpus(size);
    }

    private static double gpus(Resources resources) {
        String name = Gpus.resourceIn(resources);
        return name == null ? 0 : (double) resources.get(name);
    }
}
