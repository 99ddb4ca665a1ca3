package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.engine.state.Resize;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.stream.Stream;

/** Changes a group's target, provided that the group is still as the plan saw it. */
final class NodeGroupLauncher {
    private final ExecutionContext context;
    private final Orders orders;
    private final StateWriter writer;
    private final ScaleInProtection protection;
    /** The stored resizes that have not been executed or withdrawn yet. */
    private final Deque<Resize> intended = new ArrayDeque<>();

    NodeGroupLauncher(ExecutionContext context, ScaleInProtection protection) {
        this.protection = protection;
        this.context = context;
        orders = new Orders(context);
        this.writer = context.writer();
    }

    void recordClaimAndQueue(Resize resize) {
        intended.add(resize);
        writer.change(state -> state.withRequestTime(resize.pool(), context.now()));
        if (resize.isGrowth()) {
            orders.record(resize.pool(), resize.to() - resize.from(), resize.pods());
        } else {
            writer.editPool(resize.pool(), draft -> draft.raisedTo = 0);
        }
    }

    Stream<String> growing() {
        return intended.stream().filter(Resize::isGrowth).map(Resize::pool);
    }

    /** {@code unseen} says why no group may grow in this scan. */
    void carryOutAll(Optional<String> unseen) {
        for (; !intended.isEmpty(); intended.remove()) {
            Resize resize = intended.element();
            if (resize.isGrowth() && unseen.isPresent()) {
                postpone(resize, unseen.get());
            } else if (!context.attempt(resize.pool(), resize.pool(), () -> carryOut(resize))) {
                withdraw(resize);
            }
        }
    }

    /** Withdraws the remaining resizes when a scan stops early, and returns how many there were. */
    int withdrawTheRest() {
        intended.forEach(this::withdraw);
        return intended.size();
    }

    /** Undoes {@link #recordClaimAndQueue} for a resize that was never sent, or that the cloud refused. */
    private void withdraw(Resize resize) {
        writer.change(state -> state.withoutRequests(resize.pool()));
        orders.withdraw(resize.pool());
    }

    private void postpone(Resize resize, String why) {
        withdraw(resize);
        note(Action.Kind.POSTPONED, resize, why + ", so the next scan decides again");
    }

    /** Throws only before the cloud has been asked for the change. */
    private void carryOut(Resize resize) {
        Instant readBegan = context.now();
        NodeGroup fresh = context.cloud().read(resize.pool(), context.deadline());
        fresh = resize.zones().isEmpty() && isAsPlanned(fresh, resize) ? protection.protect(fresh) : fresh;
        if (!isAsPlanned(fresh, resize)) {
            postpone(resize, "the group changed while the scan ran");
            return;
        }
        if (resize.zones().isEmpty()) {
            setTarget(resize, fresh, readBegan);
        } else if (!new ZoneLauncher(context, resize).launch(fresh, readBegan)) {
            withdraw(resize);
        }
    }

    private void setTarget(Resize resize, NodeGroup fresh, Instant readBegan) {
        Deadline deadline = context.deadlineAfterCheck(readBegan);
        Outcome outcome = writer.reportIfDenied(context.cloud().resize(fresh, resize.to(), deadline));
        // An instance that was launching when its capacity was cancelled may not show at once.
        protection.answered(resize.pool(), outcome, resize.isGrowth() ? Duration.ZERO : ConsistencyDelay.LENGTH);
        writer.change(state -> state.withRequestTime(resize.pool(), context.now()));
        if (resize.isGrowth()) {
            writer.editPool(resize.pool(), draft -> draft.lastGrowth = context.now());
        }
        if (outcome instanceof Outcome.Refused refused) {
            withdraw(resize);
            if (!refused.retryable() && resize.isGrowth()) {
                backOff(resize.pool(), refused);
            }
            note(
                    refused.retryable() ? Action.Kind.POSTPONED : Action.Kind.GROWTH_FAILED,
                    resize,
                    "refused: " + refused.message());
        } else if (outcome instanceof Outcome.Unknown unknown) {
            writer.editPool(resize.pool(), draft -> draft.unansweredResize = context.now());
            note(
                    Action.Kind.POSTPONED,
                    resize,
                    "no clear answer, so a later scan checks the result: " + unknown.message());
        } else {
            writer.editPool(resize.pool(), draft -> {
                draft.raisedTo = resize.isGrowth() ? resize.to() : 0;
                draft.growthDenial = null;
            });
            note(resize.isGrowth() ? Action.Kind.GREW : Action.Kind.CAPACITY_CANCELLED, resize, resize.why());
        }
    }

    private void backOff(String group, Outcome.Refused refused) {
        if (refused.denied()) {
            orders.backOffAfterDenial(group, refused.message());
        } else {
            writer.editPool(
                    group,
                    draft -> draft.backoff =
                            Backoff.ofGroup(draft.backoff, context.now(), context.settings(), refused.message()));
        }
    }

    /**
     * Whether the group is unchanged since the plan. Overwriting a larger target that someone else set, or cancelling
     * capacity that has just been filled, would terminate instances.
     */
    private boolean isAsPlanned(NodeGroup fresh, Resize resize) {
        NodeGroup listed = context.listed(resize.pool()).orElseThrow();
        boolean held =
                fresh.holds().stream().anyMatch(hold -> resize.isGrowth() ? hold.stopsGrowth() : hold.stopsRemoval());
        return fresh.target() == resize.from()
                && fresh.min() == listed.min()
                && fresh.max() == listed.max()
                && !fresh.hasLostInstanceOf(listed)
                && !held
                && !fresh.isAdviceOnly()
                && (resize.isGrowth() || (fresh.filled() == listed.filled() && !fresh.hasUnknownHolds()));
    }

    private void note(Action.Kind kind, Resize resize, String message) {
        writer.logAction(
                kind,
                resize.pool(),
                resize.pool(),
                Math.abs(resize.to() - resize.from()),
                "from " + resize.from() + " to " + resize.to() + ", " + message);
    }
}
