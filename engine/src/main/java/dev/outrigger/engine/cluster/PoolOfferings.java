package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.PoolCatalog;
import dev.outrigger.engine.config.PoolRequirement;
import dev.outrigger.engine.config.PoolSpec;
import dev.outrigger.engine.model.InstanceType;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.OfferingId;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.state.PoolLaunches;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** The offerings of a node pool: those that meet its requirements, and those that its instances were launched as. */
public final class PoolOfferings {
    /** Where a Spot price is unknown, it is taken as this share of the on-demand estimate. */
    private static final double SPOT_SHARE = 0.5;

    private final NodePool pool;
    private final PoolCatalog catalog;
    private final SeenSizes sizes;
    private final TemplateNodes.ForPool templates;
    private final double rate;
    private final List<InstanceOffering> allowed = new ArrayList<>();
    private final Map<OfferingId, InstanceOffering> byId = new HashMap<>();
    private final Map<OfferingId, PoolLaunches.InUse> lastKnown = new HashMap<>();
    private final IdentityHashMap<InstanceOffering, Integer> ranks = new IdentityHashMap<>();

    PoolOfferings(
            NodePool pool,
            PoolCatalog catalog,
            List<PoolLaunches.InUse> lastKnown,
            SeenSizes sizes,
            TemplateNodes.ForPool templates) {
        lastKnown.forEach(known -> this.lastKnown.put(known.offering(), known));
        this.pool = pool;
        this.catalog = catalog;
        this.sizes = sizes;
        this.templates = templates;
        // The highest known rate keeps a guess from beating a price that is known.
        rate = catalog.catalog().types().stream()
                .flatMapToDouble(type -> type.offers().stream()
                        .filter(offer -> !offer.capacityType().equals(OfferingId.SPOT))
                        .mapToDouble(offer -> Objects.requireNonNullElse(offer.hourlyPrice(), 0.0)
                                / ListPrices.estimate(type.node())))
                .filter(known -> known > 0)
                .max()
                .orElse(1);
        for (InstanceType type : catalog.catalog().types()) {
            Resources allocatable = sizes.allocatableOf(type);
            Function<InstanceType.Offer, Labels> labelsOf = catalog.spec().labelsOf(type);
            for (InstanceType.Offer offer : type.offers()) {
                Labels labels = labelsOf.apply(offer);
                if (catalog.spec().admits(labels)) {
                    allowed.add(new InstanceOffering(
                            this, type, type.idOf(offer), labels, allocatable, offer.hourlyPrice()));
                }
            }
        }
        allowed.sort(Comparator.comparingDouble(InstanceOffering::listPrice)
                .thenComparing(offering -> offering.id().instanceType())
                .thenComparing(InstanceOffering::zone));
        allowed.forEach(offering -> byId.put(offering.id(), offering));
    }

    public PoolSpec spec() {
        return catalog.spec();
    }

    /** Those that meet the requirements, cheapest first. */
    public List<InstanceOffering> allowed() {
        return allowed;
    }

    /** The offering of an instance or a launch, whether or not the pool would still choose it. */
    public InstanceOffering of(OfferingId id) {
        return byId.computeIfAbsent(id, unused -> {
            PoolLaunches.InUse known = lastKnown.get(id);
            InstanceType type = known == null ? catalog.typeOf(id) : catalog.typeOf(id, known.node());
            Double price = catalog.offerOf(id).hourlyPrice();
            return new InstanceOffering(
                    this,
                    type,
                    id,
                    spec().labelsOf(type, catalog.offerOf(id)),
                    sizes.allocatableOf(type),
                    price == null && known != null ? known.hourlyPrice() : price);
        });
    }

    /**
     * How far the offering is from what is launched by default; zero for most. A pod gets only the lowest rank that
     * suits it, and a shortage does not change that. Otherwise a web server could be given another architecture, or eight GPUs.
     */
    public int rankOf(InstanceOffering offering) {
        return ranks.computeIfAbsent(offering, unused -> {
            int ofPlatform = 0;
            int ofType = 0;
            for (PoolRequirement preferred : catalog.catalog().defaults()) {
                int missed = preferred.matches(offering.labels()) ? 0 : 1;
                if (preferred.key().startsWith(WellKnownLabels.EC2_TYPE_PREFIX)) {
                    ofType = ofType * 2 + missed;
                } else {
                    ofPlatform = ofPlatform * 2 + missed;
                }
            }
            int metal = offering.id().instanceType().contains(".metal") ? 1 : 0;
            // The defaults for ordinary types say nothing about which accelerator is best.
            return ofPlatform << 16 | (offering.hasGpu() ? 1 << 15 : ofType << 1) | metal;
        });
    }

    /** The offerings of the lowest rank that have room for a pod, cheapest first. They serve where no pod decides, as for a minimum size. */
    public Stream<InstanceOffering> ordinary() {
        int lowest = allowed.stream().mapToInt(this::rankOf).min().orElse(0);
        return allowed.stream()
                .filter(offering -> rankOf(offering) == lowest
                        && offering.room().cpu() > 0
                        && offering.room().memory() > 0
                        && offering.room().get(Resources.PODS) > 0);
    }

    /** When a node last showed a size other than the provider's estimate. */
    public Instant sizesSeenAt() {
        return sizes.latest();
    }

    NodePool pool() {
        return pool;
    }

    TemplateNode predict(InstanceType type, Labels labels, Resources allocatable) {
        return templates.predict(new NodeTemplate(
                labels,
                spec().taints(),
                type.node().capacity(),
                allocatable,
                type.node().attachLimits()));
    }

    double estimate(InstanceType type, OfferingId id) {
        return rate * (1 + 1e-6) * ListPrices.estimate(type.node()) * (id.isSpot() ? SPOT_SHARE : 1);
    }
}
