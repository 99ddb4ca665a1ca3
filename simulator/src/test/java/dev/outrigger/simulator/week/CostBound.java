package dev.outrigger.simulator.week;

import dev.outrigger.engine.model.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The price of the cheapest set of nodes whose CPU and memory add up to what the pods request. No autoscaler can do
 * better, since it lets pods be cut into pieces and moved for free, and nodes come and go in no time.
 */
final class CostBound {
    /** {@code room} is what its DaemonSet pods leave. */
    record Size(Resources room, double hourlyPrice) {}

    private final List<Size> sizes;
    private final Map<Resources, Double> known = new HashMap<>();

    CostBound(List<Size> sizes) {
        this.sizes = sizes;
    }

    double hourly(Resources requested) {
        return known.computeIfAbsent(requested, unused -> cheapest(0, requested.cpu(), requested.memory()));
    }

    private double cheapest(int first, long cpu, long memory) {
        Size size = sizes.get(first);
        long enough = (long) Math.ceil(Math.max(
                0,
                Math.max(
                        (double) cpu / size.room().cpu(),
                        (double) memory / size.room().memory())));
        double least = enough * size.hourlyPrice();
        for (long count = 0; count < enough && first + 1 < sizes.size(); count++) {
            double rest = cheapest(
                    first + 1,
                    cpu - count * size.room().cpu(),
                    memory - count * size.room().memory());
            least = Math.min(least, count * size.hourlyPrice() + rest);
        }
        return least;
    }
}
