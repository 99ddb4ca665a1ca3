package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.ZoneCounts;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.engine.state.Resize;
import dev.outrigger.engine.state.ZoneFailures;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * Launches a group's new instances in the zones that the plan chose. It stops at the first call that is not accepted,
 * and the next scan plans the rest again. These calls add to the target, so they cannot leave it too low, and need no
 * scale-in protection.
 */
final class ZoneLauncher {
    /** Auto Scaling's limit. */
    private static final int MOST_IN_ONE_CALL = 100;

    private static final Duration FIRST_DENIAL_BACKOFF = Duration.ofMinutes(30);
    private static final Duration LONGEST_DENIAL_BACKOFF = Duration.ofHours(2);

    private final ExecutionContext context;
    private final StateWriter writer;
    private final Resize resize;
    private final List<String> left;

    /** Whether the cloud has taken a call, or may have. */
    private boolean launched;

    ZoneLauncher(ExecutionContext context, Resize resize) {
        this.context = context;
        this.resize = resize;
        writer = context.writer();
        left = new ArrayList<>(resize.zones());
    }

    /** Returns false, or throws, only if certainly nothing was launched. {@code fresh} was read at {@code readBegan}. */
    boolean launch(NodeGroup fresh, Instant readBegan) {
        boolean accepted = launchNext(fresh, readBegan);
        try {
            while (accepted && !left.isEmpty()) {
                writer.change(state -> state.withZonesLeft(resize.pool(), target(), List.copyOf(left), context.now()));
                writer.save();
                Instant began = context.now();
                accepted = launchNext(context.cloud().read(resize.pool(), context.deadline()), began);
            }
        } catch (ServiceException | BadInputException | TimeLimit.Reached beforeTheCall) {
            giveUp(Action.Kind.POSTPONED, Objects.requireNonNullElse(beforeTheCall.getMessage(), "time ran out"));
        }
        return launched;
    }

    /** Returns whether the cloud accepted the call. */
    private boolean launchNext(NodeGroup fresh, Instant readBegan) {
        String zone = left.get(0);
        if (fresh.target() != target()
                || fresh.filled() != target()
                || !new ZoneCounts(fresh).mayGain(zone)
                || fresh.hasLostInstanceOf(context.listed(resize.pool()).orElseThrow())) {
            giveUp(Action.Kind.POSTPONED, "the group changed while the scan ran, so the next scan decides again");
            return false;
        }
        // One at a time, a rebalanced group is even whichever call is the last to succeed.
        int count = fresh.rebalancesZones() ? 1 : Math.min(MOST_IN_ONE_CALL, Collections.frequency(left, zone));
        Deadline deadline = context.deadlineAfterCheck(readBegan);
        String token = Digest.of(resize.pool() + "/" + resize.at() + "/" + target() + "/" + zone + "/" + count);
        Outcome outcome = writer.reportIfDenied(context.cloud().launchInZone(fresh, zone, count, token, deadline));
        if (outcome instanceof Outcome.Refused refused) {
            backOff(zone, refused);
            giveUp(
                    refused.retryable() || refused.denied() ? Action.Kind.POSTPONED : Action.Kind.GROWTH_FAILED,
                    "refused in " + zone + ": " + refused.message());
            return false;
        }
        launched = true;
        writer.change(state -> state.withRequestTime(resize.pool(), context.now()));
        writer.editPool(resize.pool(), draft -> draft.lastGrowth = context.now());
        if (outcome instanceof Outcome.Unknown) {
            log(
                    Action.Kind.POSTPONED,
                    count,
                    "no clear answer, so a later scan checks the result: " + outcome.message());
            return false;
        }
        editFailures(failures -> failures.withDenial(null).withShortage(zone, earlier -> null));
        log(Action.Kind.GREW, count, "in " + zone + ", " + resize.why());
        for (int done = 0; done < count; done++) {
            left.remove(zone);
        }
        return true;
    }

    private void backOff(String zone, Outcome.Refused refused) {
        if (refused.denied()) {
            editFailures(failures -> failures.withDenial(Backoff.after(
                    failures.denial(),
                    context.now(),
                    FIRST_DENIAL_BACKOFF,
                    LONGEST_DENIAL_BACKOFF,
                    refused.message())));
        } else if (!refused.retryable()) {
            editFailures(failures -> failures.withShortage(
                    zone, earlier -> Backoff.ofGroup(earlier, context.now(), context.settings(), refused.message())));
        }
    }

    private void editFailures(UnaryOperator<ZoneFailures> edit) {
        writer.editPool(
                resize.pool(),
                draft -> draft.zoneFailures =
                        edit.apply(Objects.requireNonNullElse(draft.zoneFailures, ZoneFailures.NONE)));
    }

    private void giveUp(Action.Kind kind, String why) {
        writer.change(state -> state.withoutRequests(resize.pool()));
        log(kind, left.size(), why);
    }

    /** The group's target after the accepted calls. */
    private int target() {
        return resize.to() - left.size();
    }

    private void log(Action.Kind kind, int count, String message) {
        writer.logAction(
                kind,
                resize.pool(),
                resize.pool(),
                count,
                "from " + target() + " to " + (target() + count) + ", " + message);
    }
}
