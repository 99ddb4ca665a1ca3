package dev.outrigger.engine.provisioning;
import dev.outrigger.engine.model.Lists;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.TemplateNode;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodConstraints;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.scheduling.UndoLog;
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
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the pools that could help the pods that still wait, and explains why the others cannot. */
final class ExpansionOptions {
    private final ClusterState cluster;
    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final Packer packer;
    private final RunawayGuard guard;
    /** For each pool, the pod constraints that an empty new node satisfies in labels, taints and resources. */
    private final Map<NodePool, Set<PodConstraints>> suited = new HashMap<>();

    private final Map<NodePool, List<NodePool>> peers = new HashMap<>();
    private final Map<NodePool, List<Reason>> differences = new HashMap<>();
    private final Map<PodGroup, Reason> exclusions = new HashMap<>();
    private final List<PodGroup> podGroups;

    ExpansionOptions(ClusterSnapshot snapshot, Packer packer, NodeClaims claims, RunawayGuard guard) {
        cluster = snapshot.cluster();
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
        this.packer = packer;
        this.guard = guard;
        podGroups = snapshot.pendingPods().podGroups().stream()
                .filter(podGroup -> claims.awaitedFromUnreadableGroup(podGroup).isEmpty())
                .toList();
    }

    List<ExpansionOption> find() {
        return findFor(podGroups);
    }

    /**
     * A pool that spans zones serves a pod that needs one of them only if no other pool can, since that may take extra nodes.
     * A pod that requests no GPU gets a GPU node only if there is no other option at all.
     */
    List<ExpansionOption> findFor(List<PodGroup> some) {
        List<PodGroup> waiting = some.stream()
                .filter(podGroup -> podGroup.isWaiting() && !exclusions.containsKey(podGroup))
                .toList();
        return Stream.<Supplier<List<ExpansionOption>>>of(
                        () -> find(waiting, false),
                        () -> findInZones(waiting, false),
                        () -> find(waiting, true),
                        () -> findInZones(waiting, true))
                .map(Supplier::get)
                .filter(options -> !options.isEmpty())
                .findFirst()
                .orElse(List.of());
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

    /** For each pod group, every reason why each pool cannot help it. */
    Map<PodGroup, List<Reason>> refusals(List<PodGroup> unplaced) {
        Map<PodGroup, List<Reason>> reasons = new LinkedHashMap<>();
        for (PodGroup podGroup : unplaced) {
            List<Reason> own = new ArrayList<>(cluster.unreadable().values());
            podGroup.constraints()
                    .volumeProblems()
                    .forEach(problem -> own.add(ReasonCode.VOLUME_UNAVAILABLE.because(problem)));
            Optional.ofNullable(exclusions.get(podGroup)).ifPresent(own::add);
            if (cluster.pools().isEmpty()) {
                own.add(ReasonCode.NO_NODE_GROUPS.because("no node group is managed"));
            }
            reasons.put(podGroup, own);
        }
        for (NodePool pool : unplaced.isEmpty() ? List.<NodePool>of() : cluster.pools()) {
            List<Reason> limits = Lists.join(plannedNodes.againstLaunching(pool), pool.zones().shortages());
            try (UndoLog.Transaction unused = placement.undoLog().begin()) {
                NodeInfo node = pool.template() == null ? null : plannedNodes.add(pool, PlannedNodes.Kind.FOR_PODS);
                reasons.forEach((podGroup, own) -> {
                    List<String> failures = node == null ? List.of() : placement.filterFailures(podGroup.next(), node);
                    if (!failures.isEmpty()) {
                        own.add(ReasonCode.DOES_NOT_FIT.about(
                                pool.name(),
                                "on a new node of group " + pool.name() + " " + String.join(", and ", failures)));
                    }
                    own.addAll(limits);
                    guard.againstLaunching(pool, podGroup).ifPresent(own::add);
                });
            }
        }
        return reasons;
    }

    private List<ExpansionOption> find(List<PodGroup> waiting, boolean lastResort) {
        List<ExpansionOption> options = new ArrayList<>();
        for (NodePool pool : waiting.isEmpty() ? List.<NodePool>of() : cluster.pools()) {
            if (!mayGrow(pool, lastResort)) {
                continue;
            }
            Set<PodConstraints> fitting = suited(pool);
            List<PodGroup> own = waiting.stream()
                    .filter(podGroup ->
                            fitting.contains(podGroup.constraints()) && (lastResort || usesWell(podGroup, pool)))
                    .toList();
            if (own.stream()
                    .anyMatch(podGroup ->
                            placement.undoLog().dryRun(() -> planNode(podGroup.next(), List.of(pool)) != null))) {
                options.add(new ExpansionOption(pool, own, pod -> planNode(pod, peers(pool)), packer));
            }
        }
        return options;
    }

    private List<ExpansionOption> findInZones(List<PodGroup> waiting, boolean lastResort) {
        List<ExpansionOption> options = new ArrayList<>();
        for (NodePool pool : waiting.isEmpty() ? List.<NodePool>of() : cluster.pools()) {
            if (!pool.spansZones() || !mayGrow(pool, lastResort)) {
                continue;
            }
            List<PodGroup> own = plannedNodes.zones().suitingSomeZone(waiting, pool).stream()
                    .filter(podGroup -> podGroup.constraints().mayDependOnZone()
                            && (lastResort || usesWell(podGroup, pool))
                            && guard.againstLaunching(pool, podGroup).isEmpty()
                            && placement
                                    .undoLog()
                                    .dryRun(() ->
                                            plannedNodes.zones().addInZoneIfAllowed(podGroup.next(), pool) != null))
                    .toList();
            if (!own.isEmpty()) {
                options.add(new ExpansionOption(
                        pool, own, pod -> plannedNodes.zones().addInZoneIfAllowed(pod, pool), packer));
            }
        }
        return options;
    }

    private boolean mayGrow(NodePool pool, boolean lastResort) {
        TemplateNode template = pool.template();
        return template != null
                && (!lastResort || template.hasGpu())
                && plannedNodes.mayLaunch(pool);
    }

    private static boolean usesWell(PodGroup podGroup, NodePool pool) {
        return !Objects.requireNonNull(pool.template()).hasGpu()
                || Gpus.resourceIn(podGroup.constraints().requests()) != null;
    }

    /** Plans a node in the smallest of these pools that fits the pod, which keeps the pools balanced. */
    private @Nullable NodeInfo planNode(PodInfo pod, List<NodePool> pools) {
        List<NodePool> smallestFirst = pools.size() == 1
                ? pools
                : pools.stream()
                        .sorted(Comparator.comparingInt(pool -> pool.target() + plannedNodes.launching(pool)))
                        .toList();
        for (NodePool pool : smallestFirst) {
            NodeInfo node =
                    suited(pool).contains(pod.constraints()) ? plannedNodes.addIfAllowedAndFits(pod, pool) : null;
            if (node != null) {
                return node;
            }
        }
        return null;
    }

    private Set<PodConstraints> suited(NodePool pool) {
        return suited.computeIfAbsent(
                pool,
                unused -> placement.undoLog().dryRun(() -> {
                    NodeInfo node = plannedNodes.add(pool, PlannedNodes.Kind.FOR_PODS);
                    return podGroups.stream()
                            .filter(podGroup -> placement.passesStaticFilters(podGroup.sample(), node)
                                    && guard.againstLaunching(pool, podGroup).isEmpty())
                            .map(PodGroup::constraints)
                            .collect(Collectors.toSet());
                }));
    }

    /** The pool and the similar pools that it is balanced with. */
    private List<NodePool> peers(NodePool pool) {
        return !cluster.settings().get(ScaleUpOptions.BALANCE_SIMILAR_NODE_GROUPS)
                ? List.of(pool)
                : peers.computeIfAbsent(
                        pool,
                        unused -> cluster.pools().stream()
                                .filter(other -> other.equals(pool) || isSimilar(pool, other))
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
