package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.engine.state.NodeClaim;
import dev.outrigger.engine.state.PodCount;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.Resize;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Changes a group's target, provided that the group is still as the plan saw it. */
final class NodeGroupLauncher {
    /**
     * A scale-up this soon after a removal counts as churn. Each such cycle doubles the wait before the next removal.
     */
    private static final Duration CYCLE = Duration.ofMinutes(10);

    private static final Duration FIRST_DAMPING = Duration.ofMinutes(20);
    private static final Duration LONGEST_DAMPING = Duration.ofMinutes(80);
    /** A new permission takes some seconds to reach every server of the cloud. */
    private static final Duration FIRST_DENIAL_BACKOFF = Duration.ofSeconds(20);

    /** Limits how far back a claim reaches, so that a group that keeps growing is reviewed by its latest nodes. */
    private static final Duration LONGEST_ORDER = Duration.ofMinutes(20);

    private static final int MOST_SAMPLED_PODS = 48;

    private final ExecutionContext context;
    private final StateWriter writer;
    private final ScaleInProtection protection;
    /** The stored resizes that have not been executed or withdrawn yet. */
    private final Deque<Resize> intended = new ArrayDeque<>();

    NodeGroupLauncher(ExecutionContext context, ScaleInProtection protection) {
        this.protection = protection;
        this.context = context;
        this.writer = context.writer();
    }

    /**
     * Records the resize as if it had happened, because a scan that is killed during the call cannot record it
     * afterwards.
     */
    void recordClaimAndQueue(Resize resize) {
        intended.add(resize);
        Instant now = context.now();
        writer.change(state -> state.withRequestTime(resize.pool(), now));
        writer.editPool(resize.pool(), draft -> {
            if (!resize.isGrowth()) {
                draft.raisedTo = 0;
                return;
            }
            if (!resize.pods().isEmpty()
                    && draft.lastRemoval != null
                    && now.isBefore(draft.lastRemoval.plus(CYCLE))
                    && (draft.lastGrowth == null || draft.lastGrowth.isBefore(draft.lastRemoval))) {
                draft.damping =
                        Backoff.after(draft.damping, now, FIRST_DAMPING, LONGEST_DAMPING, "grew right after a removal");
            }
            int expected = expectedNodes(resize.pool());
            NodeClaim earlier = draft.claim;
            // Once an earlier order's nodes have arrived, its pod kinds are kept for the review, but with no capacity
            // claimed.
            List<PodCount> pods = Stream.concat(
                            resize.pods().stream(),
                            earlier == null
                                    ? Stream.of()
                                    : earlier.pods().stream()
                                            .map(sample -> expected > 0 ? sample : new PodCount(sample.kind(), 0)))
                    .distinct()
                    .limit(MOST_SAMPLED_PODS)
                    .toList();
            draft.claim = new NodeClaim(
                    earlier == null ? now : Collections.max(List.of(earlier.since(), now.minus(LONGEST_ORDER))),
                    now,
                    expected + resize.to() - resize.from(),
                    pods);
            draft.lastGrowth = now;
            draft.lastGrowthForPods = resize.pods().isEmpty() ? draft.lastGrowthForPods : now;
        });
    }

    private int expectedNodes(String name) {
        return context.plan().groups().stream()
                .filter(group -> group.name().equals(name))
                .mapToInt(GroupStatus::expectedNodes)
                .sum();
    }

    void carryOutAll() {
        Optional<String> unseen = UnseenGrowth.find(context, intended);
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
        PoolMemory before = context.plan().state().pool(resize.pool());
        writer.change(state -> state.withoutRequests(resize.pool()));
        writer.editPool(resize.pool(), draft -> {
            draft.lastGrowth = before.lastGrowth();
            draft.lastGrowthForPods = before.lastGrowthForPods();
            draft.claim = before.claim();
            draft.damping = before.damping();
        });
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
        Deadline deadline = context.timeLimit().forWrite();
        context.throwIfStale(readBegan);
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
        writer.editPool(group, draft -> {
            if (refused.denied()) {
                draft.growthDenial = Backoff.after(
                        draft.growthDenial,
                        context.now(),
                        FIRST_DENIAL_BACKOFF,
                        context.settings().get(ScaleUpOptions.INITIAL_NODE_GROUP_BACKOFF_DURATION),
                        refused.message());
            } else {
                draft.backoff = Backoff.ofGroup(draft.backoff, context.now(), context.settings(), refused.message());
            }
        });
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
