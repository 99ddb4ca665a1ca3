package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.LiveNode;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.engine.state.Mark;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Terminates instances. This is the only call that cannot be undone, and it is not safe to repeat blindly. */
final class Terminator {
    private static final Duration FIRST_DENIAL_BACKOFF = Duration.ofMinutes(30);
    private static final Duration LONGEST_DENIAL_BACKOFF = Duration.ofHours(4);

    private final ExecutionContext context;
    private final StateWriter writer;
    private final ScaleInProtection protection;
    private final TerminationCheck check;

    Terminator(ExecutionContext context, ScaleInProtection protection) {
        this.protection = protection;
        this.check = new TerminationCheck(context);
        this.context = context;
        this.writer = context.writer();
    }

    /** Returns Done if the cloud would permit the termination, so that no pod is evicted for nothing. */
    Step checkCloudPermission(Removal removal) {
        NodeGroup group = context.listed(removal.pool()).orElseThrow();
        Outcome outcome = writer.reportIfDenied(context.cloud()
                .checkTerminate(group, group.instance(removal.instanceId()).orElseThrow(), context.deadline()));
        if (outcome instanceof Outcome.Accepted) {
            return Step.DONE;
        }
        if (outcome instanceof Outcome.Refused refused && !refused.retryable()) {
            return new Step.Abort("its instance could not be terminated afterwards: " + refused.message());
        }
        writer.logAction(
                Action.Kind.POSTPONED,
                removal,
                "the permission to terminate could not be checked: " + outcome.message());
        return Step.WAIT;
    }

    /** {@code live} and {@code drained} are the node and its pods as the drain last saw them. Any change since then stops the call. */
    Step terminate(Removal removal, @Nullable LiveNode live, List<Pod> drained) {
        if (hasUnconfirmedChange(removal)) {
            return Step.WAIT;
        }
        NodeGroup group = context.cloud().read(removal.pool(), context.deadline());
        TerminationCheck.Verdict verdict = check.of(removal, group, live);
        if (verdict instanceof TerminationCheck.Terminate order && !order.keepTarget()) {
            group = protection.protect(group);
            verdict = check.of(removal, group, live);
        }
        if (!(verdict instanceof TerminationCheck.Terminate order)) {
            return ((TerminationCheck.NotNow) verdict).step();
        }
        Instant lastGrowth = writer.state().pool(group.name()).lastGrowth();
        try {
            return call(removal, group, order, live, drained);
        } finally {
            // A call to replace the instance that was refused or never sent launched nothing, so it starts no
            // cool-down.
            boolean rolledBack = writer.state().removals().contains(removal);
            if (rolledBack) {
                writer.editPool(removal.pool(), draft -> draft.lastGrowth = lastGrowth);
            }
        }
    }

    private Step call(
            Removal removal,
            NodeGroup group,
            TerminationCheck.Terminate order,
            @Nullable LiveNode live,
            List<Pod> drained) {
        context.timeLimit().throwIfTooLateToWrite();
        Removal terminating = writer.update(removal.enter(Removal.Phase.TERMINATING, context.now()));
        writer.editPool(group.name(), draft -> {
            draft.raisedTo = 0;
            // The replacement that the cloud launches counts as ordered by Outrigger.
            draft.lastGrowth = order.keepTarget() && !group.isNodePool() ? context.now() : draft.lastGrowth;
        });
        writer.save();
        Deadline deadline;
        try {
            Instant checkBegan = context.now();
            Optional<Step> stop =
                    markAsTerminating(removal, live).or(() -> check.finalCheck(order.instance(), live, drained));
            if (stop.isPresent()) {
                withdraw(removal);
                return stop.get();
            }
            deadline = context.deadlineAfterCheck(checkBegan);
        } catch (TimeLimit.Reached | ServiceException | BadInputException beforeTheCall) {
            writer.update(removal);
            throw beforeTheCall;
        }
        Outcome outcome = writer.reportIfDenied(
                order.keepTarget()
                        ? context.cloud().replace(group, order.instance(), deadline)
                        : context.cloud().terminate(group, order.instance(), deadline));
        protection.answered(group.name(), outcome, Duration.ZERO);
        noteDenial(group.name(), outcome);
        if (outcome instanceof Outcome.Accepted && !order.keepTarget()) {
            check.terminated(group.name(), order.instance());
        }
        return conclude(outcome, removal, terminating.enter(Removal.Phase.TERMINATING, context.now()));
    }

    private Optional<Step> markAsTerminating(Removal removal, @Nullable LiveNode live) {
        Outcome marked = live == null
                ? Outcome.ACCEPTED
                : context.api()
                        .edit(
                                live,
                                inPhase(live.node(), Mark.Phase.TERMINATING).orElseThrow(),
                                context.timeLimit().forWrite());
        if (marked instanceof Outcome.Accepted) {
            return Optional.empty();
        }
        writer.logAction(
                Action.Kind.POSTPONED, removal, "the node could not be marked as terminating: " + marked.message());
        return Optional.of(Step.WAIT);
    }

    /** Restores the removal and the node's mark after a call that the cloud certainly did not accept. */
    private void withdraw(Removal before) {
        writer.update(before);
        if (before.node() != null && before.canBeAborted()) {
            Marks.edit(
                    context.api(),
                    before.node().name(),
                    node -> Mark.on(node, context.settings())
                            .filter(mark -> mark.phase() == Mark.Phase.TERMINATING)
                            .flatMap(mark -> inPhase(node, Mark.Phase.DRAINING)),
                    context.timeLimit());
        }
    }

    private void noteDenial(String group, Outcome outcome) {
        if (outcome instanceof Outcome.Accepted) {
            writer.editPool(group, draft -> draft.terminationDenial = null);
        } else if (outcome instanceof Outcome.Refused refused && refused.denied()) {
            writer.editPool(
                    group,
                    draft -> draft.terminationDenial = Backoff.after(
                            draft.terminationDenial,
                            context.now(),
                            FIRST_DENIAL_BACKOFF,
                            LONGEST_DENIAL_BACKOFF,
                            refused.message()));
        }
    }

    private Step conclude(Outcome outcome, Removal before, Removal terminating) {
        if (outcome instanceof Outcome.Accepted) {
            writer.update(terminating.enter(Removal.Phase.SHUTTING_DOWN, context.now()));

            if (before.node() != null) {
                writer.editPool(before.pool(), draft -> draft.lastRemoval = context.now());
            }
            writer.logAction(
                    before.node() == null ? Action.Kind.UNREGISTERED_TERMINATED : Action.Kind.TERMINATED,
                    before,
                    "instance " + before.instanceId() + " is being terminated");
            return Step.DONE;
        }
        if (!(outcome instanceof Outcome.Refused refused) || before.uncertain()) {
            writer.update(terminating.asUncertain());
            writer.logAction(
                    Action.Kind.TERMINATION_FAILED,
                    before,
                    "instance " + before.instanceId()
                            + " may be terminating, so the node stays tainted until that is known: "
                            + outcome.message());
            return Step.WAIT;
        }
        writer.update(before);
        if (!refused.retryable()) {
            writer.logAction(Action.Kind.TERMINATION_FAILED, before, "refused: " + refused.message());
            return new Step.Abort(
                    "the cloud refused to terminate instance " + before.instanceId() + ": " + refused.message());
        }
        writer.logAction(Action.Kind.POSTPONED, before, "refused for now: " + refused.message());
        withdraw(before);
        return Step.WAIT;
    }

    private boolean hasUnconfirmedChange(Removal removal) {
        State state = writer.state();
        // Someone else may have set the very target that the resize asked for. It could then still land, and undo the
        // termination's decrement.
        Instant unanswered = state.pool(removal.pool()).unansweredResize();
        return (unanswered != null && ConsistencyDelay.mayStillLand(unanswered, context.now()))
                || state.resizes().stream().anyMatch(resize -> resize.pool().equals(removal.pool()))
                || state.removals().stream()
                        .anyMatch(other -> other.pool().equals(removal.pool())
                                && !other.instanceId().equals(removal.instanceId())
                                && other.phase() == Removal.Phase.TERMINATING
                                && other.awaitsCloud(context.now()));
    }

    private Optional<NodeEdit> inPhase(Node node, Mark.Phase phase) {
        return Mark.on(node, context.settings()).map(mark -> Marks.put(mark.in(phase), node, context.settings()));
    }
}
