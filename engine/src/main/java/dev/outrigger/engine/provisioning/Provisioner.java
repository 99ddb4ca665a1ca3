package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.NodeQueue;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import dev.outrigger.engine.state.Launch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Chooses all new nodes. Pending pods get them from the {@link GrowthPlanner}, and the pods of nodes that are to
 * be replaced get the {@link CheapestNodes}. Either way the new nodes and their pods stay in the snapshot.
 */
public final class Provisioner {
    private static final int MOST_REPACKS = 3;

    /** What was decided for the pending pods, and how that leaves each pool. */
    public record Result(
            List<Launch> launches, List<PodDecision> pods, List<GroupStatus> groups, List<Reason> notices) {}

    private final ClusterSnapshot snapshot;
    private final ClusterState cluster;
    private final Placement placement;
    private final List<PodGroup> podGroups;
    private final PlannedNodes plannedNodes;
    private final NodeQueue planned;
    private final UpcomingNodes upcoming;
    private final NodeClaims claims;
    private final RunawayGuard guard;
    private final ExpansionOptions options;
    private final Expanders expanders;
    private final StepBudget budget;
    private final GrowthPlanner growth;
    private final CheapestNodes cheapestNodes;

    /** Packs onto nodes that are in the snapshot already. */
    private final Packer repacker;

    public Provisioner(ClusterSnapshot snapshot) {
        this.snapshot = snapshot;
        cluster = snapshot.cluster();
        placement = snapshot.placement();
        podGroups = snapshot.pendingPods().podGroups();
        plannedNodes = snapshot.plannedNodes();
        planned = new NodeQueue(placement, plannedNodes.nodes());
        budget = new StepBudget(placement);
        upcoming = new UpcomingNodes(snapshot, budget);
        claims = new NodeClaims(snapshot);
        guard = new RunawayGuard(snapshot, claims);
        options = new ExpansionOptions(
                snapshot, new Packer(placement, this::placeWithoutLaunching, budget), claims, guard);
        expanders = new Expanders(
                cluster,
                podGroups.isEmpty() ? "" : podGroups.get(0).sample().pod().key());
        growth = new GrowthPlanner(snapshot, options, expanders, budget, this::placeWithoutLaunching);
        cheapestNodes = new CheapestNodes(snapshot);
        repacker = new Packer(placement, placement.readyNodes()::assume, budget);
    }

    /** Places each pod that fits no ready node: on an upcoming node, or else on as few new nodes as possible. */
    public Result forPendingPods() {
        // A claim is judged by the pods that are left once the upcoming nodes have theirs.
        upcoming.placePods(podGroups, repacker, claims);
        guard.reviewClaims(podGroups);
        claims.setAsideClaimed(podGroups);
        List<Reason> halts = halts();
        if (halts.isEmpty()) {
            grow();
            if (budget.isSpent()) {
                halts.add(ReasonCode.PLANNING_DEFERRED.because(
                        "this scan has used its budget for planning, and the next one goes on"));
            }
        }
        placement.ignoreInvalidatedAssumptions();

        PendingPodExplainer explainer = new PendingPodExplainer(snapshot, options, guard, claims.awaited());
        return new Result(
                new PendingPodLaunches(snapshot, claims).all(),
                explainer.pods(halts),
                explainer.groups(),
                Lists.join(expanders.notices(), estimatedPrices()));
    }

    /** Places all of the pods on new nodes that add at most {@code hourlyLimit} to the bill, or changes nothing. */
    public Optional<List<Launch>> forEvictedPods(List<PodInfo> pods, double hourlyLimit, String why) {
        int before = plannedNodes.nodes().size();
        if (!pods.isEmpty() && !cheapestNodes.planFor(pods, hourlyLimit)) {
            return Optional.empty();
        }
        Map<NodePool, Integer> counts = new TreeMap<>(Comparator.comparing(NodePool::name));
        plannedNodes.nodes().stream()
                .skip(before)
                .forEach(node -> counts.merge(plannedNodes.of(node).pool(), 1, Integer::sum));
        return Optional.of(counts.entrySet().stream()
                .map(count -> count.getKey().launch(count.getValue(), why, List.of()))
                .toList());
    }

    /** Says so if this scale-up had to choose among pools whose prices are not all known. */
    private List<Reason> estimatedPrices() {
        List<String> unknown = cluster.pools().stream()
                .filter(pool -> pool.template() != null && pool.hourlyPrice().isEmpty())
                .map(NodePool::name)
                .toList();
        boolean chose = expanders.mixes()
                && cluster.pools().size() > 1
                && cluster.pools().stream().anyMatch(pool -> plannedNodes.launching(pool) > 0);
        return !chose || unknown.isEmpty()
                ? List.of()
                : List.of(ReasonCode.PRICE_ESTIMATED.because(
                        Words.count(unknown.size(), "group") + " with no price, such as " + unknown.get(0) + ", "
                                + (unknown.size() == 1 ? "was" : "were") + " ranked by CPU, memory and GPUs"));
    }

    /** Why no pool may grow. */
    private List<Reason> halts() {
        List<Reason> halts = new ArrayList<>(cluster.permissions().blockers(Permission.LAUNCH));
        if (!cluster.settings().get(ScaleUpOptions.SCALE_UP_FROM_ZERO)
                && cluster.nodes().stream().noneMatch(node -> node.is(StateNode.Condition.READY))) {
            halts.add(ReasonCode.NO_READY_NODES.because("the cluster has no ready node, and scaleUpFromZero is false"));
        }
        return halts;
    }

    private void grow() {
        reachMinimums();
        PodGroup.assumeAll(podGroups, this::placeWithoutLaunching);
        budget.restartAt(StepBudget.Checkpoint.START);
        new TiedPods(snapshot, options, expanders, this::placeWithoutLaunching).plan(options.podGroups());
        growth.plan();
        // A new node is a new topology domain, which can break the spread of pods that were placed before it.
        for (int pass = 0;
                pass < MOST_REPACKS
                        && !budget.isSpent()
                        && placement.invalidatedAssumption().isPresent();
                pass++) {
            repack();
            claims.setAsideClaimed(podGroups);
            growth.plan();
        }
        dropNeedlessNodes();
        guard.launchTrialNodes(options.podGroups());
    }

    private void reachMinimums() {
        for (NodePool pool : cluster.pools()) {
            while (pool.bounds().enforceMin()
                    && pool.bounds().aboveMinimum(pool.target() + plannedNodes.launching(pool)) < 0
                    && plannedNodes.mayLaunch(pool)) {
                plannedNodes.add(pool, PlannedNodes.Kind.FOR_MINIMUM);
            }
        }
    }

    /** Packs the same nodes again, now that all are there. If that places fewer pods, it instead unassigns the pods with
     * topology rules, so that nodes are launched for them.
     */
    private void repack() {
        int waiting = PodGroup.waiting(podGroups);
        try (UndoLog.Transaction transaction = snapshot.begin()) {
            unassign(podGroup -> true);
            List<NodeInfo> nodes = Lists.join(upcoming.startingNodes(), plannedNodes.nodes());
            repacker.pack(podGroups, new UnusedNodes(placement, nodes).source(node -> true));
            PodGroup.assumeAll(podGroups, this::placeWithoutLaunching);
            if (transaction.commitIf(PodGroup.waiting(podGroups) <= waiting)) {
                return;
            }
        }
        unassign(podGroup -> podGroup.constraints().dependsOnOthers());
    }

    private void unassign(Predicate<PodGroup> chosen) {
        podGroups.stream()
                .filter(chosen)
                .flatMap(podGroup -> podGroup.pods().stream())
                .filter(PodInfo::isAssumed)
                .forEach(placement::unassign);
        placement.readyNodes().forgetFullNodes();
    }

    /** Nodes from a later round may have capacity for all the pods that an earlier node was planned for. */
    private void dropNeedlessNodes() {
        List<NodeInfo> launched = plannedNodes.nodes().stream()
                .filter(node -> plannedNodes.of(node).kind() == PlannedNodes.Kind.FOR_PODS
                        && !plannedNodes.countsOnZones(plannedNodes.of(node).pool()))
                .toList();
        StepBudget.Checkpoint start = budget.checkpoint();
        for (int index = launched.size() - 1; index >= 0 && budget.allowsAlternativesSince(start); index--) {
            List<PodInfo> pods = launched.get(index).assumedPods();
            try (UndoLog.Transaction transaction = snapshot.begin()) {
                plannedNodes.cancel(launched.get(index));
                transaction.commitIf(pods.stream().allMatch(this::placeWithoutLaunching)
                        && (pods.isEmpty() || placement.invalidatedAssumption().isEmpty()));
            }
        }
    }

    private boolean placeWithoutLaunching(PodInfo pod) {
        return placement.readyNodes().assume(pod)
                || placement.assumeOnAny(pod, upcoming.startingNodes())
                || planned.assume(pod);
    }
}
