package dev.outrigger.engine.method;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.disruption.Candidate;
import dev.outrigger.engine.disruption.DrainBackoffs;
import dev.outrigger.engine.disruption.RemovalOrder;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.lifecycle.Due;
import dev.outrigger.engine.lifecycle.DueNodes;
import dev.outrigger.engine.lifecycle.PoolRoll;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.provisioning.Provisioner;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.DrainPolicy;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.Removal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replaces the nodes that are due for one reason: an expected interruption, a fault, drift or age. It orders the successors of a wave of nodes in each
 * pool, and {@link ResumeWaves} drains those once the successors are ready.
 */
public final class StartWave implements Method {
    /** Planning is slow, so a scan gives up on a pool after this many nodes whose pods have nowhere to go. */
    private static final int MOST_FAILED_PLANS = 20;

    private final CommandReason reason;
    private final ClusterSnapshot snapshot;
    private final ClusterState cluster;
    private final Provisioner provisioner;
    private final SuccessorPlanner planner;

    public StartWave(CommandReason reason, ClusterSnapshot snapshot, Provisioner provisioner) {
        this.reason = reason;
        this.snapshot = snapshot;
        this.provisioner = provisioner;
        cluster = snapshot.cluster();
        planner = new SuccessorPlanner(snapshot, provisioner);
    }

    @Override
    public void propose(Proposals proposals) {
        DueNodes due = proposals.rolls().due();
        Map<String, List<Candidate>> byPool = proposals.undecided().stream()
                .filter(candidate -> candidate.stateNode().is(StateNode.Condition.READY)
                        && due.of(candidate.stateNode()).stream().anyMatch(cause -> cause.reason() == reason))
                .collect(Collectors.groupingBy(
                        candidate -> cluster.poolOf(candidate.stateNode()).name(), TreeMap::new, Collectors.toList()));
        if (reason == CommandReason.FAULTY) {
            proposals.steer(new SteeredNodes(
                    cluster.nodes().stream()
                            .filter(due::awaitsRepair)
                            .map(StateNode::name)
                            .collect(Collectors.toSet()),
                    Map.of()));
        }
        byPool.values().forEach(nodes -> new Wave(cluster.poolOf(nodes.get(0).stateNode()), proposals).plan(nodes));
    }

    /** The next wave of one pool. */
    private final class Wave {
        private final NodePool pool;
        private final Proposals proposals;
        private final PoolRoll roll;
        private final DueNodes due;
        private final int room;
        private final List<Candidate> taken = new ArrayList<>();
        private final Map<Candidate, List<Reason>> unplaced = new LinkedHashMap<>();

        Wave(NodePool pool, Proposals proposals) {
            this.pool = pool;
            this.proposals = proposals;
            roll = proposals.rolls().of(pool);
            due = proposals.rolls().due();
            room = roll.room();
        }

        void plan(List<Candidate> nodes) {
            List<Candidate> eligible = new ArrayList<>();
            List<Reason> ofPool = waitsOfPool();
            for (Candidate node : nodes) {
                List<Reason> own = obstaclesOf(node);
                if (own.isEmpty()) {
                    eligible.add(node);
                }
                hold(node, own.isEmpty() ? ofPool : own);
            }
            steerPodsAwayFrom(eligible);
            if (!ofPool.isEmpty() || eligible.isEmpty()) {
                return;
            }
            // Pods that do not work, as after a bad image that has since been fixed, get new nodes first. Nodes that
            // only a deadline frees are last.
            eligible.sort(Comparator.comparing((Candidate node) ->
                            node.stateNode().pods().stream().noneMatch(pod -> pod.status() == Pod.Status.UNREADY))
                    .thenComparing(node -> !node.podBlockers().isEmpty())
                    .thenComparing(node -> node.stateNode().node().created()));
            int first = snapshot.plannedNodes().nodes().size();
            choose(eligible);
            unplaced.forEach(this::hold);
            if (!taken.isEmpty()) {
                start(provisioner.launchesFrom(first, "to replace nodes that are " + reason.description()));
            }
        }

        private void choose(List<Candidate> eligible) {
            // A pod that moved to another node that is due would be evicted twice.
            List<StateNode> noDestinations = proposals.undecided().stream()
                    .map(Candidate::stateNode)
                    .filter(node -> node.is(StateNode.Condition.READY)
                            && due.isToBeReplaced(node)
                            && !node.node().hasRemovalNotice())
                    .collect(Collectors.toCollection(ArrayList::new));
            noDestinations.forEach(node -> snapshot.setLeaving(node, true));
            RemovalOrder.keepingZonesEven(eligible, snapshot, this::consider);
            taken.forEach(node -> noDestinations.remove(node.stateNode()));
            noDestinations.forEach(node -> snapshot.setLeaving(node, false));
            for (Candidate node : List.copyOf(unplaced.keySet())) {
                if (taken.isEmpty()
                        && planner.replaceAnyhow(node.stateNode(), pool).isEmpty()) {
                    take(node);
                }
            }
        }

        private void consider(Candidate candidate) {
            StateNode node = candidate.stateNode();
            List<Reason> waits = new ArrayList<>(proposals.disruptionBudgets().against(List.of(node), reason).stream()
                    .toList());
            if (waits.isEmpty()) {
                proposals.rolls().againstRolling(node).ifPresent(waits::add);
                waits.addAll(RollRules.evictionLimits(node, snapshot));
            }
            if (waits.isEmpty()
                    && (taken.size() >= room
                            || unplaced.size() >= MOST_FAILED_PLANS
                            || (!taken.isEmpty() && !snapshot.minimums().keepsZonesEven(node, pool)))) {
                waits.add(ReasonCode.ROLL_WAITING.about(pool.name(), "other nodes of " + pool.title() + " go first"));
            }
            if (!waits.isEmpty()) {
                hold(candidate, waits);
                return;
            }
            List<Reason> obstacles = planner.replace(node, pool);
            if (obstacles.isEmpty()) {
                take(candidate);
            } else {
                unplaced.put(candidate, obstacles);
            }
        }

        private void take(Candidate node) {
            taken.add(node);
            unplaced.remove(node);
            proposals.disruptionBudgets().reserve(node.stateNode());
        }

        private void start(List<Launch> launches) {
            Instant deadline = cluster.now()
                    .plus(pool.settings().get(ScaleUpOptions.MAX_NODE_PROVISION_TIME))
                    .plus(pool.settings().get(ScaleUpOptions.MAX_NODE_STARTUP_TIME))
                    .plus(PoolRoll.READY_WITHIN.multipliedBy(2));
            List<Removal> removals = taken.stream()
                    .map(node ->
                            node.removal(DrainPolicy.roll(null), cluster.now()).pendingUntil(deadline))
                    .toList();
            proposals.startWave(taken, new Command(reason, cluster.now(), launches, removals, 0));
        }

        private List<Reason> obstaclesOf(Candidate node) {
            List<Reason> reasons = due.of(node.stateNode()).stream()
                    .filter(cause -> cause.reason() == reason)
                    .map(Due::hold)
                    .filter(Objects::nonNull)
                    .toList();
            return !reasons.isEmpty()
                    ? reasons
                    : Lists.join(
                            RollRules.blockers(node, cluster),
                            DrainBackoffs.againstReplacing(node.stateNode(), cluster).stream()
                                    .toList());
        }

        private List<Reason> waitsOfPool() {
            List<Reason> reasons = Lists.join(roll.againstNextWave(), pool.growthBlockers(), pool.unknownHolds());
            boolean changes = snapshot.plannedNodes().launching(pool) > 0
                    || pool.group().filled() > pool.target()
                    || proposals.commands().stream()
                            .anyMatch(command -> command.pools().anyMatch(pool.name()::equals))
                    || proposals.open().pendingToStart().stream()
                            .anyMatch(removal -> removal.pool().equals(pool.name()));
            return Stream.of(
                            reasons.stream(),
                            cluster.permissions().blockers(Permission.LAUNCH).stream(),
                            pool.againstDraining().stream(),
                            Stream.of(ReasonCode.ROLL_WAITING.about(
                                            pool.name(), "this scan changes " + pool.title() + " already"))
                                    .filter(unused -> changes && reasons.isEmpty()))
                    .flatMap(Function.identity())
                    .toList();
        }

        /** The scheduler would otherwise put the evicted pods on the nodes that go next. */
        private void steerPodsAwayFrom(List<Candidate> eligible) {
            if (reason == CommandReason.INTERRUPTION_EXPECTED || (roll.isProven() && roll.hasMovedPodsLately())) {
                proposals.steer(
                        new SteeredNodes(eligible.stream().map(Candidate::name).collect(Collectors.toSet()), Map.of()));
            }
        }

        private void hold(Candidate node, List<Reason> reasons) {
            roll.heldBy(reasons);
            reasons.forEach(why -> proposals.verdicts().note(node.name(), why));
        }
    }
}
