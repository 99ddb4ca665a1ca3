package dev.outrigger.engine.snapshot;

import dev.outrigger.engine.cloud.ZoneCounts;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.PlannedNodes.Kind;
import dev.outrigger.engine.snapshot.PlannedNodes.PlannedNode;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plans nodes for pods that need one zone of a pool that spans several. */
public final class ZonePlanner {
    /** A group that the cloud rebalances takes one call for each instance that is launched by zone. */
    private static final int MOST_CALLS = 12;

    private final PlannedNodes nodes;
    private final Placement placement;

    ZonePlanner(PlannedNodes nodes, Placement placement) {
        this.nodes = nodes;
        this.placement = placement;
    }

    /**
     * As {@link PlannedNodes#addIfFits}, or else assumes that among the emptiest zones the cloud chooses the one that
     * the pod needs.
     */
    public @Nullable NodeInfo addIfFitsAnEmptiestZone(PodInfo pod, NodePool pool, Kind kind) {
        NodeInfo node = nodes.addIfFits(pod, pool, kind);
        return node != null || !pool.spansZones()
                ? node
                : nodes.addIfFits(pod, pool, kind, nodes.inEmptiestZones(pool), true);
    }

    /**
     * Plans a node in a zone that the pod needs. If the cloud chooses the zone, or rebalances the group, each emptier
     * zone gets a node first. A cloud that chooses may break a tie the other way, and the next scan then launches one
     * more.
     */
    public @Nullable NodeInfo addInZoneIfAllowed(PodInfo pod, NodePool pool) {
        if (isFreeToChoose(pool)) {
            return nodes.mayLaunch(pool)
                    ? nodes.addIfFits(
                            pod, pool, Kind.FOR_PODS, nodes.emptiestFirst(pool).toArray(), true)
                    : null;
        }
        try (UndoLog.Transaction transaction = placement.undoLog().begin()) {
            NodeInfo node = addInEmptiestZoneIfAllowed(pod, pool);
            // Only one round: a zone that is further ahead would take more idle nodes than the pod is worth.
            if (node == null && fitsSomeZone(pod, pool) && fillEmptiestZones(pool)) {
                node = addInEmptiestZoneIfAllowed(pod, pool);
            }
            transaction.commitIf(node != null);
            return node;
        }
    }

    /** For each zone that a {@linkplain #isFreeToChoose free} group may launch in, a way to add a node there. */
    public List<Supplier<@Nullable NodeInfo>> inEachZone(NodePool pool) {
        return nodes.emptiestFirst(pool)
                .<Supplier<@Nullable NodeInfo>>mapToObj(zone ->
                        () -> nodes.add(new PlannedNode(pool, Kind.FOR_PODS, zone, nodes.nextVariant(pool), true)))
                .toList();
    }

    /** The zone of each node that the pool launches, in order. Empty if no pod counts on a zone, or the cloud must choose. */
    public List<String> toLaunchIn(NodePool pool) {
        if (!pool.zones().areChosenByOutrigger()) {
            return List.of();
        }
        List<NodeInfo> launched = nodes.nodes().stream()
                .filter(node ->
                        nodes.of(node).pool().equals(pool) && nodes.of(node).kind() != Kind.ON_ORDER)
                .toList();
        boolean matter = nodes.countsOnZones(pool)
                || launched.stream()
                        .flatMap(node -> node.assumedPods().stream())
                        .anyMatch(pod -> pod.constraints().dependsOnOthers());
        if (!matter || (pool.group().rebalancesZones() && launched.size() > MOST_CALLS)) {
            return List.of();
        }
        // The nodes whose zone matters less go last, so that a shortage in their zone does not stop the others.
        List<String> zones = launched.stream()
                .sorted(Comparator.comparing(node -> !nodes.of(node).zoneMatters()))
                .map(node -> Objects.requireNonNull(nodes.of(node).offering().zone()))
                .toList();
        return pool.group().rebalancesZones() ? new ZoneCounts(pool.group()).inEvenOrder(zones) : zones;
    }

    /** Whether the pod fits a new node of the pool in this zone. */
    public boolean fitsIn(PodInfo pod, NodePool pool, @Nullable String zone) {
        int[] offerings = IntStream.of(allOfferings(pool))
                .filter(offering ->
                        Objects.equals(zone, pool.offerings().get(offering).zone()))
                .toArray();
        return placement.undoLog().dryRun(() -> nodes.addIfFits(pod, pool, Kind.FOR_PODS, offerings, true) != null);
    }

    /** Whether the pod would fit a new node in at least one of the pool's zones. */
    private boolean fitsSomeZone(PodInfo pod, NodePool pool) {

        return placement
                .undoLog()
                .dryRun(() -> nodes.addIfFits(pod, pool, Kind.FOR_PODS, allOfferings(pool), true) != null);
    }

    /** Counts on the likeliest zone of each node that the pool launches anyway, so that pods which need a zone can share them. */
    public void countOnZones(NodePool pool) {
        for (NodeInfo node : List.copyOf(nodes.nodes())) {
            PlannedNode entry = nodes.of(node);
            if (entry.pool().equals(pool) && entry.kind() != Kind.ON_ORDER && !entry.zoneMatters()) {
                List<PodInfo> pods = node.assumedPods();
                nodes.cancel(node);
                NodeInfo inZone = nodes.add(new PlannedNode(pool, entry.kind(), entry.zone(), entry.variant(), true));
                pods.forEach(pod -> placement.assume(pod, inZone));
            }
        }
    }

    /** Whether the pod fits a new node in some of the pool's zones, but not in all. */
    public boolean needsAZoneOf(PodInfo pod, NodePool pool) {
        return pool.spansZones()
                && pod.constraints().mayDependOnZone()
                && fitsSomeZone(pod, pool)
                && placement
                        .undoLog()
                        .dryRun(() -> nodes.addIfFits(pod, pool, Kind.FOR_PODS, allOfferings(pool), false) == null);
    }

    /**
     * Adds a trial node that the pod fits in every zone, or else in one that launches could reach. In whichever zone it
     * lands, it shows what the pool's nodes are like.
     */
    @Nullable
    NodeInfo addTrialIfFits(PodInfo pod, NodePool pool) {
        NodeInfo node = nodes.addIfFits(pod, pool, Kind.TRIAL);
        if (node != null || !pool.spansZones()) {
            return node;
        }
        int[] offerings = isFreeToChoose(pool)
                ? nodes.emptiestFirst(pool).toArray()
                : placement.undoLog().dryRun(() -> reachable(pool));
        return nodes.addIfFits(pod, pool, Kind.TRIAL, offerings, true);
    }

    /** The emptiest zones of this round of launches and of the next, as far as the limits allow those rounds. */
    private int[] reachable(NodePool pool) {
        int[] first = nodes.inEmptiestZones(pool);
        if (!fillEmptiestZones(pool)) {
            return new int[0];
        }
        int[] second = nodes.inEmptiestZones(pool);
        return fillEmptiestZones(pool) ? second : first;
    }

    /** Leaves out the pods that a new node rejects in every zone by labels, taints or size, at little cost for each. */
    public List<PodGroup> suitingSomeZone(List<PodGroup> podGroups, NodePool pool) {
        return placement.undoLog().dryRun(() -> {
            List<NodeInfo> inEachZone = IntStream.of(allOfferings(pool))
                    .mapToObj(offering -> nodes.add(new PlannedNode(pool, Kind.FOR_PODS, offering, 0, true)))
                    .toList();
            return podGroups.stream()
                    .filter(podGroup -> podGroup.isWaiting()
                            && inEachZone.stream()
                                    .anyMatch(node -> placement.passesStaticFilters(podGroup.next(), node)))
                    .toList();
        });
    }

    /** Whether Outrigger can launch in any zone of the pool, however full. */
    public static boolean isFreeToChoose(NodePool pool) {
        return pool.zones().areChosenByOutrigger() && !pool.group().rebalancesZones();
    }

    private static int[] allOfferings(NodePool pool) {
        return IntStream.range(0, pool.offerings().size()).toArray();
    }

    private @Nullable NodeInfo addInEmptiestZoneIfAllowed(PodInfo pod, NodePool pool) {
        return (pool.zones().areChosenByOutrigger() ? nodes.mayLaunch(pool) : mayFillEmptiestZones(pool))
                ? nodes.addIfFits(pod, pool, Kind.FOR_PODS, nodes.inEmptiestZones(pool), true)
                : null;
    }

    /** The cloud may take the needed zone last. If a limit would end the launches before that, they would all be wasted. */
    private boolean mayFillEmptiestZones(NodePool pool) {
        return placement.undoLog().dryRun(() -> fillEmptiestZones(pool));
    }

    private boolean fillEmptiestZones(NodePool pool) {
        for (int offering : nodes.inEmptiestZones(pool)) {
            if (!nodes.mayLaunch(pool)) {
                return false;
            }
            nodes.add(new PlannedNode(pool, Kind.FOR_ZONE_BALANCE, offering, nodes.nextVariant(pool), true));
        }
        return true;
    }
}
