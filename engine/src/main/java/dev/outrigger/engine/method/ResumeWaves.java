package dev.outrigger.engine.method;

import dev.outrigger.engine.cloud.PoolCatalog;
import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.disruption.Candidate;
import dev.outrigger.engine.disruption.RemovalOrder;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.lifecycle.PoolRoll;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.DrainPolicy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Follows the waves of rolls: it waits for the new nodes, checks that they work, and then starts the drains. If they do not work it halts the roll. */
public final class ResumeWaves implements Method {
    private final ClusterSnapshot snapshot;
    private final ClusterState cluster;

    public ResumeWaves(ClusterSnapshot snapshot) {
        this.snapshot = snapshot;
        cluster = snapshot.cluster();
    }

    @Override
    public void propose(Proposals proposals) {
        for (Command command : cluster.stored().replacements()) {
            if (command.reason().isRoll()) {
                LaunchFirst open = new LaunchFirst(
                        command,
                        node -> isUnknown(node) || proposals.rolls().due().isToBeReplaced(node),
                        snapshot,
                        proposals);
                if (!open.pending().isEmpty()) {
                    resume(open, proposals);
                }
            }
        }
    }

    private boolean isUnknown(StateNode node) {
        NodePool pool = cluster.pool(node.pool());
        return cluster.isPartlyUnknown(node) || (pool != null && isUnknown(pool));
    }

    /** Without its catalog, a node pool cannot tell which of its nodes have drifted. */
    private static boolean isUnknown(NodePool pool) {
        PoolCatalog catalog = pool.group().pool();
        return pool.group().hasUnknownHolds() || (catalog != null && catalog.failure() != null);
    }

    private void resume(LaunchFirst open, Proposals proposals) {
        Command command = open.command();
        NodePool pool = cluster.pool(command.pendingRemovals().get(0).pool());
        if (pool == null || open.isUnknown() || isUnknown(pool)) {
            open.launchFailure()
                    .ifPresentOrElse(
                            why -> callOffAll(open, why, proposals), () -> keepAll(open, List.of(), proposals));
            return;
        }
        PoolRoll roll = proposals.rolls().of(pool);
        if (!roll.includes(command)) {
            open.pending().values().forEach(proposals.open()::forget);
            return;
        }
        Successors successors = new Successors(open, proposals.rolls().due(), snapshot);
        Optional<String> defect = successors.defect();
        Optional<String> failure = defect.or(open::launchFailure).or(successors::shortfall);
        if (failure.isPresent()) {
            defect.ifPresent(roll::halt);
            callOffAll(open, failure.get(), proposals);
        } else if (roll.isHalted()) {
            open.pending().values().forEach(proposals.open()::forget);
        } else if (successors.areAwaited() || !roll.againstDraining().isEmpty()) {
            roll.heldBy(roll.againstDraining());
            keepAll(open, roll.againstDraining(), proposals);
        } else {
            drain(open, roll, proposals);
            reserveNewNodes(open, proposals);
        }
    }

    private void drain(LaunchFirst open, PoolRoll roll, Proposals proposals) {
        Command command = open.command();
        List<String> misfits = new ArrayList<>();
        open.pending().keySet().forEach(node -> snapshot.setLeaving(node.stateNode(), true));
        RemovalOrder.keepingZonesEven(List.copyOf(open.pending().keySet()), snapshot, candidate -> {
            StateNode node = candidate.stateNode();
            Optional<Reason> budget = proposals.disruptionBudgets().against(List.of(node), command.reason());
            Optional<Reason> obstacle = budget.or(() -> movePods(candidate));
            if (obstacle.isPresent()) {
                // The new nodes stay for now as free capacity, which the next wave uses, perhaps for another node.
                proposals.open().forget(Objects.requireNonNull(open.pending().get(candidate)));
                snapshot.setLeaving(node, false);
                // A budget that has closed meanwhile says nothing against the new nodes.
                obstacle.filter(unused -> budget.isEmpty()).map(Reason::message).ifPresent(misfits::add);
                return;
            }
            DrainPolicy policy =
                    DrainPolicy.roll(RollRules.deadline(node, cluster).orElse(null));
            Reason why = ReasonCode.REPLACEMENT.because("the capacity that replaces it is ready");
            List<Reason> waits = Lists.join(
                    proposals.rolls().againstRolling(node).stream().toList(), RollRules.evictionLimits(node, snapshot));
            roll.heldBy(waits);
            if (proposals.resume(candidate, command.reason(), policy, why, waits)) {
                roll.drainBegins(node);
            }
            snapshot.countRemoval(node);
        });
        if (misfits.size() == command.removals().size()
                && !command.launches().isEmpty()
                && !areAllInUse(open.newNodes())) {
            roll.waveWasInVain(misfits.get(0));
        }
    }

    /** Successors that new load has taken were not launched in vain. */
    private static boolean areAllInUse(List<StateNode> nodes) {
        return nodes.stream().noneMatch(node -> node.pods().stream().allMatch(Pod::belongsToNode));
    }

    /** Moves the node's pods to nodes that are ready now, or changes nothing and returns why the node stays. */
    private Optional<Reason> movePods(Candidate candidate) {
        StateNode node = candidate.stateNode();
        try (UndoLog.Transaction transaction = snapshot.begin()) {
            List<Reason> reasons = Lists.join(
                    RollRules.blockers(candidate, cluster),
                    snapshot.minimums().blockers(node, cluster.poolOf(node)),
                    snapshot.drains().tryMoveAllPods(snapshot.nodeInfo(node)));
            transaction.commitIf(reasons.isEmpty());
            return reasons.stream().findFirst();
        }
    }

    private void keepAll(LaunchFirst open, List<Reason> holds, Proposals proposals) {
        Reason reason = ReasonCode.REPLACEMENT.because(
                open.command().describeReplacement() + ", once the new nodes and their pods are ready");
        for (Candidate node : open.pending().keySet()) {
            holds.forEach(why -> proposals.verdicts().note(node.name(), why));
            proposals.verdicts().keep(node, reason);
            open.reserveCapacity(node.stateNode());
        }
        reserveNewNodes(open, proposals);
    }

    /** No later method may take them. */
    private void reserveNewNodes(LaunchFirst open, Proposals proposals) {
        Set<String> names = open.newNodes().stream().map(StateNode::name).collect(Collectors.toSet());
        Reason reason = ReasonCode.REPLACEMENT.because(
                "it was launched for " + open.command().describeReplacement());
        proposals.undecided().stream()
                .filter(node -> names.contains(node.name()) && !node.isLeaving())
                .forEach(node -> proposals.verdicts().keep(node, reason));
    }

    private static void callOffAll(LaunchFirst open, String why, Proposals proposals) {
        open.pending().forEach((node, removal) -> {
            proposals.open().callOff(removal, why);
            proposals.verdicts().keep(node, ReasonCode.DRAIN_BACKOFF.because("its replacement was cancelled: " + why));
        });
    }
}
