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
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.scheduling.NodeInfo;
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
 * Chooses all new nodes. Pending pods get the pools that the {@link Expanders} prefer, and the pods of nodes that are to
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
    private final UpcomingNodes upcoming;
    private final NodeClaims claims;
    private final RunawayGuard guard;
    private final ExpansionOptions options;
    private final Expanders expanders;
    private final CheapestNodes cheapestNodes;

    /** Packs onto nodes that are in the snapshot already. */
    private final Packer repacker;

    public Provisioner(ClusterSnapshot snapshot) {
        this.snapshot = snapshot;
        cluster = snapshot.cluster();
        placement = snapshot.placement();
        podGroups = snapshot.pendingPods().podGroups();
        plannedNodes = snapshot.plannedNodes();
        upcoming = new UpcomingNodes(snapshot);
        claims = new NodeClaims(cluster);
        guard = new RunawayGuard(snapshot, claims);
        options = new ExpansionOptions(snapshot, new Packer(placement, this::placeWithoutLaunching), claims, guard);
        expanders = new Expanders(
                cluster,
                podGroups.isEmpty() ? "" : podGroups.get(0).sample().pod().key());
        cheapestNodes = new CheapestNodes(snapshot);
        repacker = new Packer(placement, placement.readyNodes()::assume);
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
        }
        placement.ignoreInvalidatedAssumptions();

        PendingPodExplainer explainer = new PendingPodExplainer(snapshot, options, claims.awaited());
        return new Result(
                new PendingPodLaunches(snapshot, claims).all(),
                explainer.pods(halts),
                explainer.groups(),
                expanders.notices());
    }

    /** Places all of the pods on new nodes that cost at most {@code hourlyLimit} together, or changes nothing. */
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
        new TiedPods(placement, options, expanders, this::placeWithoutLaunching).plan(options.podGroups());
        int rounds = planScaleUps();
        // A new node is a new topology domain, which can break the spread of pods that were placed before it.
        for (int pass = 0;
                pass < MOST_REPACKS && placement.invalidatedAssumption().isPresent();
                pass++) {
            repack();
            claims.setAsideClaimed(podGroups);
            rounds += 1 + planScaleUps();
        }
        if (rounds > 1) {
            dropNeedlessNodes();
        }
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

    /** Applies the expanders' choice until no pool can help another pod, and returns the number of rounds. */
    private int planScaleUps() {
        PodGroup.assumeAll(podGroups, this::placeWithoutLaunching);
        int rounds = 0;
        cluster.pools().forEach(this::shareWithZonalPods);
        for (List<ExpansionOption> open = options.find(); !open.isEmpty(); open = options.find()) {
            ExpansionOption chosen = expanders.choose(open);
            List<NodeInfo> added = chosen.accept().nodes();
            PodGroup.assumeAll(
                    podGroups,
                    pod -> pod.constraints().dependsOnOthers()
                            ? placeWithoutLaunching(pod)
                            : placement.assumeOnAny(pod, added));
            shareWithZonalPods(chosen.pool());
            rounds++;
        }
        return rounds;
    }

    /** A pod that needs one zone takes free capacity on the pool's planned nodes before it gets nodes of its own. */
    private void shareWithZonalPods(NodePool pool) {
        List<PodGroup> zonal = !pool.spansZones() || plannedNodes.launching(pool) == 0
                ? List.of()
                : plannedNodes.zones().suitingSomeZone(podGroups, pool).stream()
                        .filter(podGroup -> plannedNodes.zones().needsAZoneOf(podGroup.next(), pool))
                        .toList();
        int waiting = PodGroup.waiting(zonal);
        if (waiting > 0) {
            try (UndoLog.Transaction transaction = snapshot.begin()) {
                plannedNodes.zones().countOnZones(pool);
                PodGroup.assumeAll(zonal, this::placeWithoutLaunching);
                transaction.commitIf(PodGroup.waiting(zonal) < waiting);
            }
        }
    }

    /**
     * Packs the same nodes again, now that all are there. If that places fewer pods, it instead unassigns the pods with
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
        for (int index = launched.size() - 1; index >= 0; index--) {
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
                || placement.assumeOnAny(pod, plannedNodes.nodes());
    }
}
