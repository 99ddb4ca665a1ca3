package dev.outrigger.engine.method;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.cluster.Surge;
import dev.outrigger.engine.cluster.Surges;
import dev.outrigger.engine.disruption.Candidate;
import dev.outrigger.engine.disruption.DrainBlockers;
import dev.outrigger.engine.disruption.RemovalOrder;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.MinimumSizes;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.DrainPolicy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Brings pools down to a window's maximum, even though the pods may have nowhere to go. */
public final class ShrinkToSchedule implements Method {
    private record Chosen(Candidate candidate, DrainPolicy policy, List<Reason> waits) {}

    private final ClusterSnapshot snapshot;
    private final ClusterState cluster;
    private final List<Chosen> chosen = new ArrayList<>();

    /** By name, why each node that the window would take stays. */
    private final Map<String, List<Reason>> staying = new HashMap<>();

    public ShrinkToSchedule(ClusterSnapshot snapshot) {
        this.snapshot = snapshot;
        cluster = snapshot.cluster();
    }

    @Override
    public void propose(Proposals proposals) {
        List<Candidate> eligible = proposals.undecided().stream()
                .filter(candidate -> !candidate.isLeaving()
                        && candidate.stateNode().pool() != null
                        && poolOf(candidate).bounds().shrinkPolicy() != null)
                .sorted(Comparator.comparing((Candidate candidate) -> !candidate.isUnready())
                        .thenComparing(candidate -> !candidate.empty())
                        .thenComparingDouble(
                                candidate -> candidate.utilization().share()))
                .toList();
        choose(eligible);
        eligible.stream()
                .filter(this::stays)
                .forEach(candidate -> proposals
                        .verdicts()
                        .passOver(candidate, Objects.requireNonNull(staying.get(candidate.name()))));
        for (Chosen node : chosen) {
            CommandReason reason = switch (node.policy().overrides()) {
                case NOTHING -> CommandReason.SCHEDULE;
                case SYSTEM_PODS -> CommandReason.LAST_OUT;
                case ALL_PODS -> CommandReason.FORCED;
            };
            NodePool pool = poolOf(node.candidate());
            Reason why = ReasonCode.SCHEDULED.about(
                    pool.name(),
                    "a window has lowered the maximum of group " + pool.name() + " to "
                            + pool.bounds().max() + (reason == CommandReason.FORCED ? ", and forces it" : ""));
            proposals.removeNow(node.candidate(), reason, node.policy(), why, node.waits());
        }
    }

    private void choose(List<Candidate> eligible) {
        // No pod is moved to a node of a pool that goes to zero.
        List<Candidate> toZero = eligible.stream()
                .filter(candidate -> poolOf(candidate).bounds().isScheduledToZero())
                .toList();
        toZero.forEach(candidate -> snapshot.setLeaving(candidate.stateNode(), true));
        try (UndoLog.Transaction unused = snapshot.begin()) {
            likeliestToGo(eligible).forEach(candidate -> snapshot.setLeaving(candidate.stateNode(), true));
            eligible.forEach(this::waiveHopelessSurges);
        }

        boolean wholeCluster = cluster.areAllPoolsScheduledToZero();
        Predicate<Candidate> goesLast = candidate -> wholeCluster && runs(candidate.stateNode(), Pod::isSystem);
        List<Candidate> first = eligible.stream().filter(goesLast.negate()).toList();
        RemovalOrder.keepingZonesEven(first, snapshot, candidate -> {
            NodePool pool = poolOf(candidate);
            if (aboveMaximum(pool) > 0) {
                take(candidate, policy(candidate), List.of());
            }
        });
        takeLast(eligible.stream().filter(goesLast).toList(), first);
        keepZonesEven();
        stopWaitingForNodesThatStay(eligible);
        toZero.stream().filter(this::stays).forEach(candidate -> snapshot.setLeaving(candidate.stateNode(), false));
    }

    /** A surge must not count on a place on another node that the window takes. */
    private List<Candidate> likeliestToGo(List<Candidate> eligible) {
        Map<NodePool, Integer> taken = new HashMap<>();
        List<Candidate> going = new ArrayList<>();
        for (Candidate candidate : eligible) {
            NodePool pool = poolOf(candidate);
            if (blockers(candidate, policy(candidate), false).stream()
                            .allMatch(snapshot.minimums().uneven(pool)::equals)
                    && taken.merge(pool, 1, Integer::sum) <= aboveMaximum(pool)) {
                going.add(candidate);
            }
        }
        return going;
    }

    /** A pod with nowhere to go is down in any case, and a forced window does not wait for a surge that cannot work. */
    private void waiveHopelessSurges(Candidate candidate) {
        Surges surges = cluster.workloads().surges();
        List<Pod> pods = surges.among(candidate.stateNode().pods()).stream()
                .map(Surge::pod)
                .toList();
        if (!pods.isEmpty()) {
            snapshot.drains()
                    .strandedAmong(snapshot.nodeInfo(candidate.stateNode()), pods::contains)
                    .forEach(surges::waive);
            pods.stream()
                    .filter(pod -> policy(candidate).overrides(pod)
                            && !surges.blockers(pod).isEmpty())
                    .forEach(surges::waive);
        }
    }

    /**
     * The rules that protect kube-system pods are overridden only when no workload stays. Without that, CoreDNS would keep
     * the last node for ever.
     */
    private void takeLast(List<Candidate> withSystemPods, List<Candidate> others) {
        Predicate<Pod> workload = pod -> !pod.isSystem();
        Predicate<Candidate> runsWorkloads = candidate -> runs(candidate.stateNode(), workload);
        Optional<Candidate> stuck = Stream.concat(
                        others.stream().filter(this::stays),
                        withSystemPods.stream()
                                .filter(candidate -> !blockers(candidate, lastPolicy(candidate), true)
                                        .isEmpty()))
                .filter(runsWorkloads)
                .findFirst();
        boolean othersGoing = others.stream().anyMatch(runsWorkloads)
                || cluster.nodes().stream().anyMatch(node -> node.removal() != null && runs(node, workload));
        for (Candidate candidate : withSystemPods) {
            if (stuck.isPresent()) {
                List<Reason> reasons = blockers(candidate, lastPolicy(candidate), true);
                reasons.add(staysWith(stuck.get()));
                staying.put(candidate.name(), reasons);
            } else {
                boolean waits = othersGoing
                        || (!runsWorkloads.test(candidate)
                                && withSystemPods.stream().anyMatch(runsWorkloads));
                Reason wait = ReasonCode.SYSTEM_PODS_GO_LAST.because(
                        "its kube-system pods wait until the other nodes are drained");
                take(candidate, lastPolicy(candidate), waits ? List.of(wait) : List.of());
            }
        }
    }

    private void take(Candidate candidate, DrainPolicy policy, List<Reason> waits) {
        try (UndoLog.Transaction transaction = snapshot.begin()) {
            boolean strandsPods = !snapshot.drains()
                    .tryMoveAllPods(snapshot.nodeInfo(candidate.stateNode()))
                    .isEmpty();
            List<Reason> reasons = blockers(candidate, policy, strandsPods);
            if (transaction.commitIf(reasons.isEmpty())) {
                snapshot.countRemoval(candidate.stateNode());
                chosen.add(new Chosen(candidate, policy, waits));
            } else {
                staying.put(candidate.name(), reasons);
            }
        }
    }

    /**
     * The nodes of a pool that goes to zero go in any order, so its zones are checked against the nodes that stay in
     * the end.
     */
    private void keepZonesEven() {
        MinimumSizes minimums = snapshot.minimums();
        for (int index = chosen.size() - 1; index >= 0; index--) {
            StateNode node = chosen.get(index).candidate().stateNode();
            NodePool pool = cluster.poolOf(node);
            if (!node.is(StateNode.Condition.UNREADY)
                    && minimums.zones(pool).isTooFarBehind(Objects.requireNonNull(node.instance()))) {
                chosen.remove(index);
                minimums.remove(node, pool, -1);
                staying.put(node.name(), List.of(minimums.uneven(pool)));
            }
        }
    }

    /** The zone balance can keep a node after all, and the nodes that were to follow it would then wait for ever. */
    private void stopWaitingForNodesThatStay(List<Candidate> eligible) {
        eligible.stream()
                .filter(candidate -> stays(candidate) && runs(candidate.stateNode(), pod -> !pod.isSystem()))
                .findFirst()
                .ifPresent(stuck -> {
                    for (Chosen waiting : chosen.stream()
                            .filter(node -> !node.waits().isEmpty())
                            .toList()) {
                        chosen.remove(waiting);
                        snapshot.minimums().remove(waiting.candidate().stateNode(), poolOf(waiting.candidate()), -1);
                        staying.put(waiting.candidate().name(), List.of(staysWith(stuck)));
                    }
                });
    }

    private static Reason staysWith(Candidate stuck) {
        return ReasonCode.SYSTEM_PODS_GO_LAST.because(
                "its kube-system pods stay as long as the workloads on " + stuck.name() + " do");
    }

    /**
     * A PodDisruptionBudget does not recover from an eviction whose replacement stays pending. So if the drain strands
     * pods, the PodDisruptionBudget must allow all the evictions at once.
     */
    private List<Reason> blockers(Candidate candidate, DrainPolicy policy, boolean strandsPods) {
        StateNode node = candidate.stateNode();
        NodePool pool = poolOf(candidate);
        List<Pod> guarded =
                node.pods().stream().filter(pod -> !policy.overrides(pod)).toList();
        List<Reason> reasons = new ArrayList<>(candidate.nodeBlockers());
        reasons.addAll(new DrainBlockers(cluster.workloads(), cluster.settings(), cluster.now())
                .of(node.pods(), policy::overrides));
        reasons.addAll(
                strandsPods
                        ? snapshot.budgets().againstAllAtOnce(guarded)
                        : snapshot.budgets().blockers(guarded));
        reasons.addAll(
                pool.bounds().isScheduledToZero()
                        ? snapshot.minimums().againstSize(node, pool)
                        : snapshot.minimums().blockers(node, pool));
        return reasons;
    }

    private DrainPolicy policy(Candidate candidate) {
        return Objects.requireNonNull(poolOf(candidate).bounds().shrinkPolicy());
    }

    private DrainPolicy lastPolicy(Candidate candidate) {
        DrainPolicy policy = policy(candidate);
        return policy.overrides() == DrainPolicy.Overrides.NOTHING
                ? DrainPolicy.shrink(DrainPolicy.Overrides.SYSTEM_PODS)
                : policy;
    }

    private boolean stays(Candidate candidate) {
        return staying.containsKey(candidate.name());
    }

    private boolean runs(StateNode node, Predicate<Pod> kind) {
        return node.pods().stream()
                .anyMatch(pod -> cluster.workloads().drainClass(pod).isWorkload() && kind.test(pod));
    }

    private NodePool poolOf(Candidate candidate) {
        return cluster.poolOf(candidate.stateNode());
    }

    /** In a node pool, a node that matches no instance counts beside the instance that it may run on. No other node goes for that. */
    private int aboveMaximum(NodePool pool) {
        int countedTwice = pool.isNodeGroup()
                ? 0
                : (int) pool.nodes().stream()
                        .filter(node -> pool.possibleNodes().contains(node.node()))
                        .count();
        return snapshot.minimums().target(pool) - countedTwice - pool.bounds().max();
    }
}
