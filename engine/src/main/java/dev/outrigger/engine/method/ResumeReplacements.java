package dev.outrigger.engine.method;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.disruption.Candidate;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.Removal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Follows the commands that launch first: it waits for their new nodes, checks again, and only then starts the drains. */
public final class ResumeReplacements implements Method {
    private final ClusterSnapshot snapshot;
    private final ClusterState cluster;

    public ResumeReplacements(ClusterSnapshot snapshot) {
        this.snapshot = snapshot;
        cluster = snapshot.cluster();
    }

    @Override
    public void propose(Proposals proposals) {
        Map<String, Reason> reserved = new HashMap<>();
        for (Command command : cluster.stored().replacements()) {
            Map<Candidate, Removal> pending = stillPending(command, proposals);
            if (!pending.isEmpty()) {
                resume(command, pending, proposals, reserved);
            }
        }
        // No later method may take the old nodes or the new ones.
        for (Candidate candidate : reserved.isEmpty() ? List.<Candidate>of() : proposals.undecided()) {
            Reason reason = reserved.get(candidate.name());
            if (reason != null) {
                proposals.verdicts().keep(candidate, reason);
            }
        }
    }

    /** Forgets the pending removals that are no longer wanted, or whose nodes are gone or go for another reason. */
    private Map<Candidate, Removal> stillPending(Command command, Proposals proposals) {
        boolean wanted = cluster.permissions().allow(Permission.START_REMOVALS)
                && (command.reason() != CommandReason.REPLACED
                        || cluster.settings().get(SavingOptions.CONSOLIDATION));
        Map<Candidate, Removal> pending = new TreeMap<>(Comparator.comparing(Candidate::name));
        for (Removal removal : command.pendingRemovals()) {
            proposals.undecided().stream()
                    .filter(candidate -> wanted
                            && !candidate.isLeaving()
                            && candidate.stateNode().ref().equals(removal.node()))
                    .findFirst()
                    .ifPresentOrElse(
                            candidate -> pending.put(candidate, removal),
                            () -> proposals.open().forget(removal));
        }
        return pending;
    }

    private void resume(
            Command command, Map<Candidate, Removal> pending, Proposals proposals, Map<String, Reason> reserved) {
        boolean waits = isLaunching(command) || isUnknown(command, pending.keySet());
        Optional<String> failure =
                launchFailure(command).or(() -> waits ? Optional.empty() : movePods(pending.keySet()));
        if (failure.isPresent()) {
            pending.forEach((candidate, removal) -> {
                proposals.open().callOff(removal, failure.get());
                reserved.put(
                        candidate.name(),
                        ReasonCode.DRAIN_BACKOFF.because("its replacement was cancelled: " + failure.get()));
            });
            return;
        }
        String description = command.describeReplacement();
        poolsLaunchedIn(command)
                .flatMap(pool -> pool.nodes().stream())
                .filter(node -> node.node().created().isAfter(command.since().minus(Cadence.CLOCK_SKEW)))
                .forEach(node -> reserved.put(
                        node.name(), ReasonCode.REPLACEMENT.because("it was launched because " + description)));
        pending.forEach((candidate, removal) -> {
            if (waits) {
                reserved.put(
                        candidate.name(),
                        ReasonCode.REPLACEMENT.because(description + ", once the new nodes are ready"));
                reserveCapacity(candidate.stateNode());
            } else {
                Reason why = ReasonCode.REPLACEMENT.because("the capacity that replaces it is ready");
                proposals.resume(candidate, removal.policy(), why, snapshot.limitsOn(candidate.stateNode()));
                snapshot.countRemoval(candidate.stateNode());
            }
        });
    }

    /**
     * Keeps the free capacity and the disruptions that the replacement counts on from other removals, and their pods
     * off this node.
     */
    private void reserveCapacity(StateNode node) {
        snapshot.drains().movePodsThatFit(List.of(snapshot.nodeInfo(node)));
        if (cluster.pool(node.pool()) != null) {
            snapshot.countRemoval(node);
        }
    }

    /** A listing that lags may not show the launch, so for a while only the new nodes themselves show that it is over. */
    private boolean isLaunching(Command command) {
        return poolsLaunchedIn(command).anyMatch(pool -> {
            long arrived = pool.nodes().stream()
                    .filter(node -> !node.node().created().isBefore(command.since()))
                    .count();
            return pool.expectsNodes()
                    || (arrived < command.launchCounts().getOrDefault(pool.name(), 0)
                            && pool.memory().mayHaveGrownUnseen(cluster.now()));
        });
    }

    /** A failed read says nothing for or against the replacement. */
    private boolean isUnknown(Command command, Set<Candidate> nodes) {
        return cluster.unreadable().keySet().stream().anyMatch(command.launchCounts()::containsKey)
                || nodes.stream().anyMatch(node -> cluster.isPartlyUnknown(node.stateNode()));
    }

    private Optional<String> launchFailure(Command command) {
        Instant deadline = command.pendingRemovals().get(0).progress().deadline();
        if (cluster.now().isAfter(deadline)) {
            return Optional.of("it did not finish by " + deadline);
        }
        return poolsLaunchedIn(command)
                .map(pool -> pool.memory().backoff())
                .filter(backoff -> backoff != null && !backoff.lastFailure().isBefore(command.since()))
                .findFirst()
                .map(Backoff::message);
    }

    /** Moves the pods of all the nodes to nodes that are ready now, or changes nothing and returns why that fails. */
    private Optional<String> movePods(Set<Candidate> nodes) {
        try (UndoLog.Transaction transaction = snapshot.begin()) {
            nodes.forEach(node -> snapshot.setLeaving(node.stateNode(), true));
            List<Reason> reasons = new ArrayList<>();
            for (Candidate node : nodes) {
                reasons.addAll(node.drainBlockers());
                reasons.addAll(snapshot.drains().tryMoveAllPods(snapshot.nodeInfo(node.stateNode())));
            }
            transaction.commitIf(reasons.isEmpty());
            return reasons.stream().findFirst().map(Reason::message);
        }
    }

    private Stream<NodePool> poolsLaunchedIn(Command command) {
        return command.launchCounts().keySet().stream().map(cluster::pool).filter(Objects::nonNull);
    }
}
