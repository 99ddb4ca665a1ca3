package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.config.PaymentTerms.Usage;
import dev.outrigger.engine.model.OfferingId;
import dev.outrigger.engine.model.WellKnownTaints;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The instances that are being paid for, at their list prices. No price is estimated.
 *
 * @param groups by name, with {@link #OTHER_NODES} for the nodes that are in none
 * @param hourlyByNode the nodes that have a price and whose instance still runs
 */
public record Spend(Map<String, Instances> groups, Map<String, Double> hourlyByNode) {
    public static final Spend NOTHING = new Spend(Map.of(), Map.of());

    /** Stands for a group's name. Such nodes have a price if a node pool's catalog has their type, as Karpenter's do in a trial. */
    public static final String OTHER_NODES = "(other nodes)";

    /** One group's instances. Those that are starting count, and those that are terminating do not. */
    public record Instances(Usage priced, int unpriced) {
        public static final Instances NONE = new Instances(new Usage(0, 0, 1), 0);

        /** With {@code count} more instances, or fewer if it is negative. */
        public Instances plus(int count, @Nullable Double hourlyPrice, double onDemandShare) {
            return hourlyPrice == null
                    ? new Instances(priced, unpriced + count)
                    : new Instances(priced.plus(new Usage(count, hourlyPrice, onDemandShare)), unpriced);
        }

        public int count() {
            return priced.nodes() + unpriced;
        }

        public double hourly() {
            return priced.nodes() * priced.price();
        }
    }

    public static Spend of(ClusterState cluster) {
        Map<String, Instances> groups = new TreeMap<>();
        Map<String, Double> hourlyByNode = new HashMap<>();
        cluster.pools().forEach(pool -> groups.put(pool.name(), instancesOf(pool)));
        Map<OfferingId, Optional<Double>> listed = new HashMap<>();
        for (StateNode node : cluster.nodes()) {
            NodePool pool = cluster.pool(node.pool());
            if (pool != null && node.countsTowardsTarget()) {
                (pool.isNodeGroup() ? pool.hourlyPrice() : pool.offeringOf(node).hourlyPrice())
                        .ifPresent(price -> hourlyByNode.put(node.name(), price));
            } else if (pool == null && isStayingMachine(node)) {
                OfferingId id = OfferingId.of(node.node().labels());
                Optional<Double> price = listed.computeIfAbsent(id, unused -> priceInAnyCatalog(id, cluster));
                price.ifPresent(known -> hourlyByNode.put(node.name(), known));
                groups.put(
                        OTHER_NODES,
                        groups.getOrDefault(OTHER_NODES, Instances.NONE)
                                .plus(1, price.orElse(null), id.isSpot() ? 0 : 1));
            }
        }
        return new Spend(groups, hourlyByNode);
    }

    /** A Node object outlives its terminated instance for a while, and is then in no group. */
    private static boolean isStayingMachine(StateNode node) {
        return (node.is(StateNode.Condition.READY) || node.is(StateNode.Condition.STARTING))
                && !node.node().hasTaint(WellKnownTaints.TO_BE_DELETED)
                && !node.node().isVirtual();
    }

    private static Instances instancesOf(NodePool pool) {
        if (pool.isNodeGroup()) {
            return Instances.NONE.plus(pool.group().filled(), pool.hourlyPrice().orElse(null), pool.onDemandShare());
        }
        Instances instances = Instances.NONE;
        for (Instance instance : pool.group().instances()) {
            if (instance.countsTowardsTarget()) {
                instances = instances.plus(
                        1,
                        pool.catalog().of(instance.offering()).hourlyPrice().orElse(null),
                        instance.offering().isSpot() ? 0 : 1);
            }
        }
        return instances;
    }

    private static Optional<Double> priceInAnyCatalog(OfferingId id, ClusterState cluster) {
        return cluster.pools().stream()
                .map(pool -> pool.group().pool())
                .filter(Objects::nonNull)
                .flatMap(catalog -> Stream.ofNullable(catalog.offerOf(id).hourlyPrice()))
                .findFirst();
    }
}
