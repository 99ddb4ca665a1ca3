package dev.outrigger.engine.cluster;

import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.model.WellKnownLabels;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One kind of node that a pool can launch: a template, in one zone, at a price. A node group has one for each of its zones.
 *
 * @param specs the node as the scheduler would see it, for each variant that the cloud may launch
 * @param hourlyPrice what the node is expected to cost
 * @param priceCeiling the most that it can cost
 */
public record Offering(
        String pool,
        TemplateNode template,
        List<NodeSpec> specs,
        Optional<Double> hourlyPrice,
        Optional<Double> priceCeiling) {
    public @Nullable String zone() {
        return WellKnownLabels.zoneOf(specs.get(0).labels());
    }
}
