package dev.outrigger.engine.placement;

import dev.outrigger.engine.model.Resources;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares pods by size, with each resource weighed against what all of them ask for together. */
public final class Sizes {
    private final Map<Needs, Double> sizes = new HashMap<>();

    public Sizes(List<Tenant> tenants) {
        Map<Needs, Integer> counts = new LinkedHashMap<>();
        tenants.forEach(tenant -> counts.merge(tenant.needs(), 1, Integer::sum));
        Map<String, Double> totals = new HashMap<>();
        counts.forEach((needs, count) -> {
            Resources requests = needs.requests();
            for (int index = 0; index < requests.size(); index++) {
                totals.merge(requests.nameAt(index), (double) count * requests.amountAt(index), Double::sum);
            }
        });
        for (Needs needs : counts.keySet()) {
            Resources requests = needs.requests();
            double size = 0;
            for (int index = 0; index < requests.size(); index++) {
                size += requests.amountAt(index) / totals.getOrDefault(requests.nameAt(index), 1.0);
            }
            sizes.put(needs, size);
        }
    }

    public Comparator<Needs> largestFirst() {
        return Comparator.comparingDouble(needs -> -sizes.getOrDefault(needs, 0.0));
    }
}
