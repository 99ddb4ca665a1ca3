package dev.outrigger.engine.execution;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.engine.state.PoolMemory;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Protects a group's instances from scale-in while Outrigger writes its target. Auto Scaling has no conditional write,
 * so a write can race with someone else's and leave the target below the number of instances. The cloud would then
 * choose which instances to terminate. The protection is removed as soon as that is safe, because it also blocks
 * instance refreshes, Spot rebalancing and the owner's own changes.
 */
final class ScaleInProtection {
    /**
     * A frozen invocation may still send its write for this long. No invocation lives longer, and no signed request is
     * valid longer.
     */
    private static final Duration LONGEST_WRITE_DELAY = Duration.ofMinutes(15);

    private final ExecutionContext context;
    private final StateWriter writer;
    /** For each group that this scan has protected, until when its writes need the protection. */
    private final Map<String, Instant> neededUntil = new TreeMap<>();

    /** The instances that this scan has protected, which a read may not show at once. */
    private final Set<String> asked = new HashSet<>();

    ScaleInProtection(ExecutionContext context) {
        this.context = context;
        this.writer = context.writer();
    }

    /**
     * Protects the instances of a freshly read group, and returns the group as it is afterwards. Without the
     * permission, scaling continues unprotected and a notice says so. Throws if the call should be retried later.
     */
    NodeGroup protect(NodeGroup group) {
        PoolMemory.Protection before = writer.state().pool(group.name()).protection();
        if (before != null && mayStillBeRemoved(before)) {
            throw new ServiceException("an earlier call to remove the scale-in protection may still take effect");
        }
        List<String> missing = notYetAskedFor(group);
        // Even with no instance to protect yet, later scans must learn that a write may be in flight.
        if (!context.cloud().hasScaleInProtection()
                || group.isNodePool()
                || (missing.isEmpty() && neededUntil.containsKey(group.name()))) {
            return group;
        }
        neededUntil.putIfAbsent(group.name(), before == null ? Instant.EPOCH : before.until());
        saveProtection(group.name(), missing, context.now().plus(LONGEST_WRITE_DELAY));
        Outcome outcome = missing.isEmpty() ? Outcome.ACCEPTED : set(group, missing);
        if (outcome instanceof Outcome.Accepted) {
            asked.addAll(missing);
            return missing.isEmpty() ? group : protect(context.cloud().read(group.name(), context.deadline()));
        }
        if (outcome instanceof Outcome.Refused refused && !refused.retryable()) {
            return group;
        }
        throw new ServiceException("the instances could not be protected from scale-in: " + outcome.message());
    }

    /** Notes the outcome of a write, and how long the cloud may take to act on an accepted one. */
    void answered(String group, Outcome outcome, Duration takes) {
        Instant until = context.now().plus(outcome instanceof Outcome.Unknown ? ConsistencyDelay.LENGTH : takes);
        neededUntil.computeIfPresent(group, (unused, earlier) -> Collections.max(List.of(earlier, until)));
    }

    /** Stores until when each protection is needed. Call this after the scan's last write. */
    void finish() {
        neededUntil.forEach((group, until) -> writer.editPool(
                group,
                draft -> draft.protection = draft.protection == null
                        ? null
                        : new PoolMemory.Protection(draft.protection.instanceIds(), until, null)));
    }

    /** Removes the protection, unless the cloud would then choose an instance to terminate. */
    void removeIfDue(NodeGroup listed) {
        PoolMemory.Protection stored = writer.state().pool(listed.name()).protection();

        if (stored == null || mayStillBeRemoved(stored)) {
            return;
        }
        if (context.now().isBefore(stored.until())
                && stored.until()
                        .isBefore(context.now().plus(LONGEST_WRITE_DELAY).plus(Cadence.CLOCK_SKEW))) {
            protectNewInstances(listed.name(), stored);
            return;
        }
        Instant readBegan = context.now();
        NodeGroup group = context.cloud().read(listed.name(), context.deadline());
        if (Math.min(group.filled(), group.max()) > group.target()) {
            writer.logAction(
                    Action.Kind.POSTPONED,
                    group.name(),
                    group.name(),
                    1,
                    "the group has more instances than its target, so they stay protected from scale-in");
            return;
        }
        List<String> present = stored.instanceIds().stream()
                .filter(id ->
                        group.instance(id).filter(Instance::countsTowardsTarget).isPresent()
                                && !group.unprotected().contains(id))
                .toList();
        if (!present.isEmpty()) {
            // After a lost state document another scan may count on this protection. Saving stops this one unless it
            // still holds the lease.
            writer.save();
        }
        Outcome outcome = present.isEmpty()
                ? Outcome.ACCEPTED
                : writer.reportIfDenied(context.cloud()
                        .setScaleInProtection(group, present, false, context.deadlineAfterCheck(readBegan)));

        if (outcome instanceof Outcome.Accepted) {
            writer.editPool(group.name(), draft -> draft.protection = null);
        } else if (outcome instanceof Outcome.Unknown) {
            writer.editPool(
                    group.name(),
                    draft -> draft.protection = new PoolMemory.Protection(
                            stored.instanceIds(), stored.until(), context.now().plus(ConsistencyDelay.LATEST_EFFECT)));
        }
    }

    /**
     * A write may still be in flight, so instances that have come into service since need the protection too. They must get it before
     * their nodes take pods, so this trusts no listing, and asks for a scan at every tick while instances are on their way.
     */
    private void protectNewInstances(String name, PoolMemory.Protection stored) {
        NodeGroup group = context.cloud().read(name, context.deadline());
        List<String> missing = notYetAskedFor(group);
        if (!missing.isEmpty() && !neededUntil.containsKey(name)) {
            saveProtection(
                    name,
                    missing,
                    Collections.max(List.of(stored.until(), context.now().plus(ConsistencyDelay.LATEST_EFFECT))));
            if (set(group, missing) instanceof Outcome.Refused refused && !refused.retryable()) {
                return;
            }
        }
        if (group.protectedCount() < group.target()) {
            writer.askForAnotherScan();
        }
    }

    private List<String> notYetAskedFor(NodeGroup group) {
        return group.unprotected().stream().filter(id -> !asked.contains(id)).toList();
    }

    private boolean mayStillBeRemoved(PoolMemory.Protection stored) {
        Instant until = stored.liftInDoubtUntil();
        return until != null && context.now().isBefore(until) && ConsistencyDelay.isRunning(until, context.now());
    }

    private Outcome set(NodeGroup group, List<String> instanceIds) {
        Outcome outcome = writer.reportIfDenied(context.cloud()
                .setScaleInProtection(
                        group, instanceIds, true, context.timeLimit().forWrite()));
        answered(group.name(), outcome, Duration.ZERO);
        return outcome;
    }

    /** Stored before the call, so that a later scan removes the protection if this one is killed. */
    private void saveProtection(String group, List<String> added, Instant until) {
        writer.editPool(
                group,
                draft -> draft.protection = new PoolMemory.Protection(
                        Stream.concat(
                                        draft.protection == null
                                                ? Stream.of()
                                                : draft.protection.instanceIds().stream(),
                                        added.stream())
                                .distinct()
                                .toList(),
                        until,
                        null));
        writer.save();
    }
}
