package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Offering;
import dev.outrigger.engine.cluster.TemplateNode;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.provisioning.pool.OfferingIndexes;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodConstraints;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.Bill;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import dev.outrigger.engine.state.PoolMemory;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the pools that could help the pods that still wait. */
final class ExpansionOptions {
    /** For more pods than this, a round in a node pool packs only a few nodes, since the best size changes as the pods run out. */
    private static final int FEW_PODS = 200;

    private static final int NODES_IN_A_ROUND = 6;

    private final ClusterState cluster;
    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final Packer packer;
    private final RunawayGuard guard;
    private final SuitedPods suited;
    private final Bill bill;

    private final Map<NodePool, List<NodePool>> peers = new HashMap<>();
    private final Map<NodePool, List<Reason>> differences = new HashMap<>();
    private final Map<PodGroup, Reason> exclusions = new HashMap<>();
    private final Map<PodConstraints, Double> worths = new HashMap<>();
    private final List<PodGroup> podGroups;

    ExpansionOptions(
            ClusterSnapshot snapshot, Packer packer, NodeClaims claims, OfferingIndexes indexes, RunawayGuard guard) {
        cluster = snapshot.cluster();
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
        this.packer = packer;
        this.guard = guard;
        podGroups = snapshot.pendingPods().podGroups().stream()
                .filter(podGroup -> claims.awaitedFromUnreadableGroup(podGroup).isEmpty())
                .toList();
        suited = new SuitedPods(snapshot, podGroups, indexes, guard);
        bill = snapshot.bill();
    }

    List<ExpansionOption> findFor(List<PodGroup> some) {
        return findFor(some, List.copyOf(cluster.pools()));
    }

    /**
     * A pool that spans zones serves a pod that needs one of them only if no other pool can, since that may take extra nodes.
     * A pod that requests no GPU gets a GPU node only if there is no other option at all.
     */
    List<ExpansionOption> findFor(List<PodGroup> some, List<NodePool> pools) {
        List<PodGroup> waiting = some.stream()
                .filter(podGroup -> podGroup.isWaiting() && !exclusions.containsKey(podGroup))
                .toList();
        return waiting.isEmpty()
                ? List.of()
                : Stream.<Supplier<List<ExpansionOption>>>of(
                                () -> find(waiting, pools, false),
                                () -> findInZones(waiting, pools, false),
                                () -> find(waiting, pools, true),
                                () -> findInZones(waiting, pools, true))
                        .map(Supplier::get)
                        .filter(options -> !options.isEmpty())
                        .findFirst()
                        .orElse(List.of());
    }

    /** As {@link #findFor}, but only pools that need no extra nodes to reach a zone, and would leave no GPU idle. */
    List<ExpansionOption> findBestSuitedFor(List<PodGroup> some, List<NodePool> pools) {
        List<PodGroup> waiting = some.stream().filter(PodGroup::isWaiting).toList();
        return waiting.isEmpty() ? List.of() : find(waiting, pools, false);
    }

    /** Launches no node for these pods. */
    void exclude(PodGroup podGroup, Reason why) {
        exclusions.put(podGroup, why);
    }

    /** The pods that a node may be launched for. */
    List<PodGroup> podGroups() {
        return podGroups.stream()
                .filter(podGroup -> !exclusions.containsKey(podGroup))
                .toList();
    }

    /** Why this pool's scale-up is not balanced with the other pools. */
    List<Reason> differences(NodePool pool) {
        return plannedNodes.launching(pool) == 0 ? List.of() : differences.getOrDefault(pool, List.of());
    }

    /** Why no node is launched for these pods, whatever the pool. */
    Optional<Reason> exclusionOf(PodGroup podGroup) {
        return Optional.ofNullable(exclusions.get(podGroup));
    }

    SuitedPods suited() {
        return suited;
    }

    /** Plans a node of the offering for the pod. In a node group it may come from a similar group that is smaller. */
    @Nullable
    NodeInfo planBalancedNode(PodInfo pod, Offering offering) {
        return offering.pool().isNodeGroup()
                ? planNode(pod, peers(offering.pool()))
                : plannedNodes.addIfAllowedAndFits(pod, offering);
    }

    private List<ExpansionOption> find(List<PodGroup> waiting, List<NodePool> pools, boolean lastResort) {
        List<ExpansionOption> options = new ArrayList<>();
        for (NodePool pool : pools) {
            if (!pool.isNodeGroup() && plannedNodes.mayLaunch(pool)) {
                options.addAll(findBySize(waiting, pool, lastResort));
            }
            if (!mayGrow(pool, lastResort)) {
                continue;
            }
            Predicate<PodConstraints> suits = lastResort
                    ? suited.to(pool)
                    : suited.wellTo(pool.offerings().get(0));
            List<PodGroup> own = waiting.stream()
                    .filter(podGroup -> suits.test(podGroup.constraints()))
                    .toList();
            if (own.stream()
                    .anyMatch(podGroup ->
                            placement.undoLog().dryRun(() -> planNode(podGroup.next(), List.of(pool)) != null))) {
                options.add(
                        new ExpansionOption(pool, bill, this::worthOf, own, pod -> planNode(pod, peers(pool)), packer));
            }
        }
        return options;
    }

    /** One option for each size of a node pool's offerings. Each of its nodes is the cheapest of that size that its first pod fits. */
    private List<ExpansionOption> findBySize(List<PodGroup> waiting, NodePool pool, boolean lastResort) {
        Map<List<Long>, List<Offering>> bySize = new LinkedHashMap<>();
        suited.shortlist(pool, waiting).stream()
                .filter(offering -> (!lastResort || offering.template().hasGpu()) && plannedNodes.mayLaunch(offering))
                .sorted(Comparator.comparingDouble(bill::priceOfOneMore))
                .forEach(offering -> bySize.computeIfAbsent(sizeOf(offering), unused -> new ArrayList<>())
                        .add(offering));
        int pods = PodGroup.waiting(waiting);
        int mostNodes = pods <= FEW_PODS
                ? Integer.MAX_VALUE
                : plannedNodes.launching(pool) + NODES_IN_A_ROUND + plannedNodes.launching(pool) / 4;
        List<ExpansionOption> options = new ArrayList<>();
        for (List<Offering> offerings : bySize.values()) {
            List<Predicate<PodConstraints>> suits = offerings.stream()
                    .map(offering -> lastResort ? suited.to(offering) : suited.wellTo(offering))
                    .toList();
            NodeSource source = pod -> {
                NodeInfo node = null;
                for (int index = 0;
                        node == null && index < offerings.size() && plannedNodes.launching(pool) < mostNodes;
                        index++) {
                    node = suits.get(index).test(pod.constraints())
                            ? plannedNodes.addIfAllowedAndFits(pod, offerings.get(index))
                            : null;
                }
                return node;
            };
            List<PodGroup> own = waiting.stream()
                    .filter(podGroup -> suits.stream().anyMatch(suit -> suit.test(podGroup.constraints())))
                    .toList();
            if (own.stream()
                    .anyMatch(podGroup -> placement.undoLog().dryRun(() -> source.nextFor(podGroup.next()) != null))) {
                options.add(new ExpansionOption(pool, bill, this::worthOf, own, source, packer));
            }
        }
        return options;
    }

    private double worthOf(PodInfo pod) {
        return worths.computeIfAbsent(
                pod.constraints(), constraints -> cluster.prices().worthOf(constraints.requests()));
    }

    /** Cores and memory to the nearest power of two, and the GPUs. */
    private static List<Long> sizeOf(Offering offering) {
        Resources size = offering.template().shape().capacity();
        String gpu = Gpus.resourceIn(size);
        return List.of(
                Math.round(Math.log(size.cpu() / 1000.0) / Math.log(2)),
                Math.round(Math.log((double) size.memory()) / Math.log(2)),
                gpu == null ? 0 : size.get(gpu));
    }

    private List<ExpansionOption> findInZones(List<PodGroup> waiting, List<NodePool> pools, boolean lastResort) {
        List<ExpansionOption> options = new ArrayList<>();
        for (NodePool pool : pools) {
            if (!pool.spansZones() || !mayGrow(pool, lastResort)) {
                continue;
            }
            List<PodGroup> own = plannedNodes.zones().suitingSomeZone(waiting, pool).stream()
                    .filter(podGroup -> podGroup.constraints().mayDependOnZone()
                            && podGroup.constraints()
                                    .prefers(pool.offerings().get(0).specs().get(0))
                            && (lastResort
                                    || SuitedPods.usesWell(pool.offerings().get(0))
                                            .test(podGroup.constraints()))
                            && guard.againstLaunching(pool, podGroup).isEmpty()
                            && placement
                                    .undoLog()
                                    .dryRun(() ->
                                            plannedNodes.zones().addInZoneIfAllowed(podGroup.next(), pool) != null))
                    .toList();
            if (!own.isEmpty()) {
                options.add(new ExpansionOption(
                        pool,
                        bill,
                        this::worthOf,
                        own,
                        pod -> plannedNodes.zones().addInZoneIfAllowed(pod, pool),
                        packer));
            }
        }
        return options;
    }

    private boolean mayGrow(NodePool pool, boolean lastResort) {
        TemplateNode template = pool.template();
        return pool.isNodeGroup()
                && template != null
                && (!lastResort || template.hasGpu())
                && plannedNodes.mayLaunch(pool);
    }

    /** Plans a node in the smallest of these pools that fits the pod, which keeps the pools balanced. */
    private @Nullable NodeInfo planNode(PodInfo pod, List<NodePool> pools) {
        List<NodePool> smallestFirst = pools.size() == 1
                ? pools
                : pools.stream()
                        .sorted(Comparator.comparingInt(pool -> pool.target() + plannedNodes.launching(pool)))
                        .toList();
        for (NodePool pool : smallestFirst) {
            NodeInfo node = suited.to(pool).test(pod.constraints())
                    ? plannedNodes.addIfAllowedAndFits(pod, pool.offerings().get(0))
                    : null;
            if (node != null) {
                return node;
            }
        }
        return null;
    }

    /** The pool and the similar pools that it is balanced with. */
    private List<NodePool> peers(NodePool pool) {
        return !cluster.settings().get(ScaleUpOptions.BALANCE_SIMILAR_NODE_GROUPS)
                ? List.of(pool)
                : peers.computeIfAbsent(
                        pool,
                        unused -> cluster.pools().stream()
                                .filter(other -> other.equals(pool) || (other.isNodeGroup() && isSimilar(pool, other)))
                                .toList());
    }

    private static boolean isEstimated(NodePool pool) {
        PoolMemory.Learned learned = pool.memory().learned();
        return learned == null || learned.template() == null;
    }

    private boolean isSimilar(NodePool pool, NodePool other) {
        TemplateNode own = pool.template();
        TemplateNode theirs = other.template();
        if (own == null || theirs == null) {
            return false;
        }
        Optional<String> difference =
                Similarity.difference(own, theirs, isEstimated(pool) || isEstimated(other), cluster.settings());
        difference.ifPresent(why -> differences
                .computeIfAbsent(pool, unused -> new ArrayList<>())
                .add(ReasonCode.NOT_SIMILAR.about(
                        other.name(), "group " + pool.name() + " is not balanced with " + other.name() + ": " + why)));
        return difference.isEmpty();
    }
}
