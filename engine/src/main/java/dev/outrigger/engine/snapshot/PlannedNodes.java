package dev.outrigger.engine.snapshot;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.ClusterTotals;
import dev.outrigger.engine.cluster.InstanceOffering;
import dev.outrigger.engine.cluster.ListPrices;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Offering;
import dev.outrigger.engine.cluster.TemplateNode;
import dev.outrigger.engine.cluster.TrialNodes;
import dev.outrigger.engine.cluster.UnprovenPools;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.scheduling.UndoLog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that do not exist yet: those on order, and those that this plan launches. Changes roll back with the undo
 * log.
 */
public final class PlannedNodes {
    public enum Kind {
        ON_ORDER,
        /** Launched to reach an enforced minimum, so it stays even if no pod needs it. */
        FOR_MINIMUM,
        FOR_PODS,
        /** Launched only because the cloud fills this emptier zone before the one that a pod needs. */
        FOR_ZONE_BALANCE,
        /** A trial node: launched alone, to see whether the pool's nodes match the provider's template. */
        TRIAL
    }

    /**
     * A node of a pool.
     *
     * @param zone in a node group, an index into its offerings
     * @param variant an index into that offering's specs
     * @param zoneMatters the plan counts on the node's zone, and not only on what holds in every zone
     * @param chosen in a node pool, what is launched
     */
    public record PlannedNode(
            NodePool pool,
            Kind kind,
            int zone,
            int variant,
            boolean zoneMatters,
            @Nullable InstanceOffering chosen) {
        PlannedNode(NodePool pool, Kind kind, int zone, int variant, boolean zoneMatters) {
            this(pool, kind, zone, variant, zoneMatters, null);
        }

        public Offering offering() {
            return chosen != null ? chosen : pool.offerings().get(zone);
        }
    }

    private static final class PoolPlan {
        final List<Reason> blockers = new ArrayList<>();

        /** In a node pool, the offering of each node on order. */
        List<Offering> onOrder = List.of();

        /** For each offering, the number of existing and planned nodes in its zone. */
        int[] nodesByOffering = {};

        /** The offering of each instance on order whose zone the cloud has shown. */
        int[] booting = {};

        /** The offerings in whose zones a launch has just failed, and that Outrigger therefore passes over. */
        final BitSet backedOff = new BitSet();

        @Nullable
        TemplateNode trial;

        int mostInOneScan;
        int ordered;
        int launching;
        int inChosenZones;
    }

    private final UnprovenPools unproven;
    private final TrialNodes trials;
    private final Placement placement;
    private final ClusterTotals totals;
    private final Bill bill;
    private final ListPrices prices;
    private final Map<NodePool, PoolPlan> plans = new HashMap<>();
    private final Map<NodeInfo, PlannedNode> planned = new HashMap<>();
    private final List<NodeInfo> nodes = new ArrayList<>();

    /** Filters are cached by the identity of a spec, so each of these is made once. */
    private final IdentityHashMap<NodeSpec, NodeSpec> zonalSpecs = new IdentityHashMap<>();

    private final IdentityHashMap<Pod, PodInfo> daemonPods = new IdentityHashMap<>();

    private int named;

    PlannedNodes(ClusterState cluster, Placement placement, Bill bill) {
        this.bill = bill;
        prices = cluster.prices();
        this.placement = placement;
        unproven = cluster.unprovenPools();
        trials = new TrialNodes(cluster);
        totals = cluster.totalsWithOrders();
        for (NodePool pool : cluster.pools()) {
            PoolPlan plan = planOf(pool);
            plan.blockers.addAll(pool.growthBlockers());
            plan.mostInOneScan = pool.settings().get(ScaleUpOptions.MAX_NODES_PER_SCALEUP);
            plan.nodesByOffering = presentNodesByOffering(pool).toArray();
            List<@Nullable String> zones = pool.offerings().stream()
                    .<@Nullable String>map(Offering::zone)
                    .toList();
            plan.booting = pool.zones().ofBootingInstances().stream()
                    .mapToInt(zones::indexOf)
                    .filter(offering -> offering >= 0)
                    .toArray();
            if (pool.zones().areChosenByOutrigger()) {
                IntStream.range(0, zones.size())
                        .filter(offering -> pool.zones().hasShortageIn(zones.get(offering)))
                        .forEach(plan.backedOff::set);
                if (plan.backedOff.cardinality() == zones.size()) {
                    plan.backedOff.clear();
                    plan.blockers.addAll(pool.zones().shortages());
                }
            }
            if (!pool.isNodeGroup()) {
                plan.onOrder = pool.offeringsOnOrder();
            }
        }
    }

    public ZonePlanner zones() {
        return new ZonePlanner(this, placement);
    }

    /** The planned nodes, oldest first. */
    public List<NodeInfo> nodes() {
        return nodes;
    }

    public PlannedNode of(NodeInfo node) {
        return Objects.requireNonNull(planned.get(node));
    }

    /** How many nodes of the pool this plan launches. */
    public int launching(NodePool pool) {
        return planOf(pool).launching;
    }

    /**
     * Whether the next node on order has a certain zone. That is so if the cloud has shown it, or if enough are on
     * order to give one to each of the pool's emptiest zones.
     */
    public boolean nextNodeOnOrderHasKnownZone(NodePool pool) {
        return hasNodeOnOrderToAdd(pool)
                && (!pool.isNodeGroup()
                        || planOf(pool).ordered < planOf(pool).booting.length
                        || pool.onOrder() - planOf(pool).ordered >= inEmptiestZones(pool).length);
    }

    /** Whether the pool has nodes on order that are not in the snapshot yet. */
    public boolean hasNodeOnOrderToAdd(NodePool pool) {
        return (pool.template() != null || !pool.isNodeGroup()) && planOf(pool).ordered < pool.onOrder();
    }

    /** Keeps the pool from growing in this plan. */
    public void block(NodePool pool, Reason why) {
        planOf(pool).blockers.add(why);
    }

    /** Whether one more node of this offering is within every limit. */
    public boolean mayLaunch(Offering offering) {
        return mayLaunch(offering.pool())
                && (offering.pool().isNodeGroup()
                        || totals.againstAdding(offering).isEmpty());
    }

    /** What the plan has used of the limits. Its other changes roll back, but a reservation does not. */
    public ClusterTotals totals() {
        return totals;
    }

    /** Whether the pool may grow. In a node pool the limits on resources and cost depend on the offering, and are left out. */
    public boolean mayLaunch(NodePool pool) {
        return leftToLaunch(pool) > 0
                && unproven.againstGrowthOf(pool, launching(pool)).isEmpty()
                && clusterLimitsOn(pool).isEmpty();
    }

    /** How many more nodes the pool's own limits allow in this scan. */
    public int leftToLaunch(NodePool pool) {
        PoolPlan plan = planOf(pool);
        return plan.blockers.isEmpty()
                ? Math.min(pool.bounds().max() - pool.target(), plan.mostInOneScan) - plan.launching
                : 0;
    }

    /** The pods that are planned onto the nodes that the pool launches now. */
    public List<PodInfo> podsOnLaunches(NodePool pool) {
        return nodes().stream()
                .filter(node -> of(node).pool().equals(pool) && of(node).kind() != Kind.ON_ORDER)
                .flatMap(node -> node.assumedPods().stream())
                .toList();
    }

    /** Whether some pool grows by {@code maxNodesPerScaleup}. */
    public boolean hasReachedLimitOfOneScan() {
        return plans.values().stream().anyMatch(plan -> plan.launching >= plan.mostInOneScan);
    }

    /** Every reason why the pool may not launch one more node. */
    public List<Reason> againstLaunching(NodePool pool) {
        List<Reason> reasons = new ArrayList<>(planOf(pool).blockers);
        reasons.addAll(unproven.againstGrowthOf(pool, launching(pool)));
        String name = pool.name();
        if (pool.target() + launching(pool) >= pool.bounds().max()) {
            reasons.add(ReasonCode.NODE_GROUP_MAX_SIZE_REACHED.about(
                    name,
                    pool.title() + " has reached its maximum of "
                            + pool.bounds().max()));
            if (pool.bounds().max() < pool.group().max()) {
                reasons.add(ReasonCode.ASLEEP.about(
                        name,
                        "a window has lowered that maximum from " + pool.group().max()));
            }
        }
        if (launching(pool) >= planOf(pool).mostInOneScan) {
            reasons.add(ReasonCode.NODE_GROUP_MAX_SIZE_REACHED
                    .about(name, pool.title() + " already grows by maxNodesPerScaleup in this scan")
                    .withFix("Wait for the next scan."));
        }
        reasons.addAll(clusterLimitsOn(pool));
        return reasons;
    }

    /** Adds a trial node for the first of the pods that it might fit, if one is due for the pool and all limits allow it. */
    public @Nullable NodeInfo addTrialNode(List<PodInfo> pods, NodePool pool, Instant pendingSince) {
        for (TemplateNode template :
                mayLaunch(pool) ? trials.templatesIfDue(pool, pendingSince) : List.<TemplateNode>of()) {
            planOf(pool).trial = template;

            for (PodInfo pod : pods) {
                NodeInfo node = zones().addTrialIfFits(pod, pool);
                if (node != null) {
                    return node;
                }
            }
        }
        return null;
    }

    public boolean isAtALimit(NodePool pool) {
        return pool.target() >= pool.bounds().max() || !clusterLimitsOn(pool).isEmpty();
    }

    /** Whether the pool spans zones, and their node counts differ by at most one. */
    public boolean hasEvenZones(NodePool pool) {
        IntSummaryStatistics counts = presentNodesByOffering(pool).summaryStatistics();
        return counts.getCount() > 1 && counts.getMax() - counts.getMin() <= 1;
    }

    /** Plans one more node of the offering for the pod, if every limit allows that and the pod would fit. */
    public @Nullable NodeInfo addIfAllowedAndFits(PodInfo pod, Offering offering) {
        return mayLaunch(offering) ? addIfFits(pod, offering, Kind.FOR_PODS) : null;
    }

    /** Any offering of a node group stands for the whole group, since the cloud chooses the zone. */
    public @Nullable NodeInfo addIfFits(PodInfo pod, Offering offering, Kind kind) {
        if (offering.pool().isNodeGroup()) {
            return addIfFits(pod, offering.pool(), kind);
        }
        try (UndoLog.Transaction transaction = placement.undoLog().begin()) {
            NodeInfo node = add(offering, kind);
            return transaction.commitIf(placement.fits(pod, node)) ? node : null;
        }
    }

    /** Adds a node of a node pool's offering, or of a node group in one of its emptiest zones. */
    public NodeInfo add(Offering offering, Kind kind) {
        return offering instanceof InstanceOffering chosen
                ? add(new PlannedNode(offering.pool(), kind, 0, 0, false, chosen))
                : add(offering.pool(), kind);
    }

    /** Adds a node of a node group that the pod fits in whichever zone it is launched. Only a spread counts on one of the emptiest zones. */
    public @Nullable NodeInfo addIfFits(PodInfo pod, NodePool pool, Kind kind) {
        return addIfFits(pod, pool, kind, inEmptiestZones(pool), false);
    }

    /** Whether the plan counts on the zone of one of the pool's nodes, so that no other may be taken out of the sequence. */
    public boolean countsOnZones(NodePool pool) {
        return planOf(pool).inChosenZones > 0;
    }

    /** Adds a node on order whose zone is {@link #nextNodeOnOrderHasKnownZone known}. */
    public NodeInfo addOnOrderInKnownZone(NodePool pool) {
        PoolPlan plan = planOf(pool);
        if (!pool.isNodeGroup()) {
            return add(plan.onOrder.get(plan.ordered), Kind.ON_ORDER);
        }
        int offering = plan.ordered < plan.booting.length ? plan.booting[plan.ordered] : inEmptiestZones(pool)[0];
        return add(new PlannedNode(pool, Kind.ON_ORDER, offering, nextVariant(pool), true));
    }

    @Nullable
    NodeInfo addIfFits(PodInfo pod, NodePool pool, Kind kind, int[] offerings, boolean zoneMatters) {
        // The variant matters only to a spread over one of its labels, such as the fault domain, which clouds also
        // balance.
        int variants = pod.constraints().dependsOnOthers()
                ? pool.offerings().stream()
                        .mapToInt(offering -> offering.specs().size())
                        .max()
                        .orElse(1)
                : 1;
        for (int offering : offerings) {
            for (int variant = 0; variant < variants; variant++) {
                try (UndoLog.Transaction transaction = placement.undoLog().begin()) {
                    NodeInfo node =
                            add(new PlannedNode(pool, kind, offering, nextVariant(pool) + variant, zoneMatters));
                    if (transaction.commitIf(placement.fits(pod, node))) {
                        return node;
                    }
                }
            }
        }
        return null;
    }

    /** Adds a node in one of a node group's emptiest zones. The group must have an offering. */
    public NodeInfo add(NodePool pool, Kind kind) {
        return add(new PlannedNode(pool, kind, inEmptiestZones(pool)[0], nextVariant(pool), false));
    }

    public void cancel(NodeInfo node) {
        PlannedNode entry = of(node);
        int position = nodes.indexOf(node);
        placement.removeNode(node);
        count(node, entry, position, -1);
        placement.undoLog().onUndo(() -> count(node, entry, position, 1));
    }

    NodeInfo add(PlannedNode entry) {
        NodePool pool = entry.pool();
        List<Offering> offerings = entry.chosen() != null
                ? List.of(entry.chosen())
                : switch (entry.kind()) {
                    case ON_ORDER -> pool.offeringsOf(Objects.requireNonNull(pool.orderedTemplate()));
                    case TRIAL -> pool.offeringsOf(Objects.requireNonNull(planOf(pool).trial));
                    case FOR_MINIMUM, FOR_PODS, FOR_ZONE_BALANCE -> pool.offerings();
                };
        List<NodeSpec> specs = offerings.get(entry.zone() % offerings.size()).specs();
        NodeSpec spec = specs.get(entry.variant() % specs.size());
        NodeInfo node = placement.addNode(
                "new node " + ++named,
                pool.name(),
                entry.zoneMatters() ? zonalSpecs.computeIfAbsent(spec, NodeSpec::inItsZone) : spec);
        for (Pod pod : entry.offering().template().daemonPods()) {
            placement.addBound(
                    daemonPods.computeIfAbsent(pod, placement::podInfo).copy(), node);
        }
        int position = nodes.size();
        count(node, entry, position, 1);
        placement.undoLog().onUndo(() -> count(node, entry, position, -1));
        return node;
    }

    private void count(NodeInfo node, PlannedNode entry, int position, int change) {
        PoolPlan plan = planOf(entry.pool());
        if (entry.chosen() == null) {
            plan.nodesByOffering[entry.zone()] += change;
        }
        if (entry.kind() == Kind.ON_ORDER) {
            plan.ordered += change;
        } else {
            plan.launching += change;
            bill.add(prices.of(entry.offering()), change);
            plan.inChosenZones += entry.zoneMatters() ? change : 0;
            totals.add(entry.offering(), change);
        }
        if (change > 0) {
            planned.put(node, entry);
            nodes.add(position, node);
        } else {
            planned.remove(node);
            nodes.remove(position);
        }
    }

    /** A node group's offerings differ only in their zone, so checking the first is enough. */
    private List<Reason> clusterLimitsOn(NodePool pool) {
        return pool.offerings().isEmpty()
                ? List.of()
                : totals.againstAdding(pool.offerings().get(0));
    }

    int nextVariant(NodePool pool) {
        return planOf(pool).ordered + planOf(pool).launching;
    }

    int[] inEmptiestZones(NodePool pool) {
        int[] counts = planOf(pool).nodesByOffering;
        if (counts.length == 1) {
            return new int[] {0};
        }
        int least = available(pool).map(offering -> counts[offering]).min().orElse(0);
        return available(pool).filter(offering -> counts[offering] == least).toArray();
    }

    /** The offerings that are not backed off, those of the emptiest zones first. */
    IntStream emptiestFirst(NodePool pool) {
        int[] counts = planOf(pool).nodesByOffering;
        return available(pool)
                .boxed()
                .sorted(Comparator.comparingInt(offering -> counts[offering]))
                .mapToInt(Integer::intValue);
    }

    private IntStream available(NodePool pool) {
        PoolPlan plan = planOf(pool);
        return IntStream.range(0, plan.nodesByOffering.length).filter(offering -> !plan.backedOff.get(offering));
    }

    private static IntStream presentNodesByOffering(NodePool pool) {
        List<Optional<String>> zones = pool.zones().ofPresentNodes();
        return pool.offerings().stream()
                .mapToInt(offering -> Collections.frequency(zones, Optional.ofNullable(offering.zone())));
    }

    private PoolPlan planOf(NodePool pool) {
        return plans.computeIfAbsent(pool, unused -> new PoolPlan());
    }
}
