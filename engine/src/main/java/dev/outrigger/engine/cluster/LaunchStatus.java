package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.LaunchFailure;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.UnmatchedNodes;
import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.Resize;
import dev.outrigger.engine.state.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the instances that a group was asked for: which are still expected, which have failed, and the back-off after
 * failures.
 */
public final class LaunchStatus {

    private final NodeGroup group;
    private final List<StateNode> nodes;
    private final Settings settings;
    private final Instant now;
    private final Duration provisionTime;
    private final Set<String> beingRemoved;
    private final @Nullable Resize unconfirmed;
    private final boolean terminationUnconfirmed;

    /** A node pool's launches that have no answer yet, each with the count of its instances that no listing shows. */
    private final List<Launch> unlisted;

    private final List<Instance> failed = new ArrayList<>();
    private final List<Instance> booting = new ArrayList<>();
    private final List<Instance> leaving = new ArrayList<>();
    private final Set<Node> possibleNodes = new LinkedHashSet<>();
    private final Set<Instance> possiblyRegistered = new HashSet<>();
    private PoolMemory memory;
    private boolean cancellable;

    LaunchStatus(
            NodeGroup group,
            List<StateNode> nodes,
            UnmatchedNodes unmatched,
            State state,
            Settings settings,
            Instant now) {
        this.group = group;
        this.nodes = nodes;
        this.settings = settings;
        this.now = now;
        provisionTime = settings.get(ScaleUpOptions.MAX_NODE_PROVISION_TIME);
        List<Removal> removals = state.removals().stream()
                .filter(removal -> removal.pool().equals(group.name()))
                .toList();
        beingRemoved = removals.stream().map(Removal::instanceId).collect(Collectors.toSet());

        unconfirmed = state.resizes().stream()
                .filter(resize -> resize.pool().equals(group.name()) && mayStillLand(resize))
                .findFirst()
                .orElse(null);
        unlisted = state.openCalls().stream()
                .filter(launch -> launch.pool().equals(group.name()))
                .map(launch -> launch.asking(
                        PoolInventory.unlisted(launch, group.instances(), now),
                        Objects.requireNonNull(launch.instances())))
                .filter(launch -> launch.count() > 0)
                .toList();
        // A node pool has no target that a late termination could leave wrong.
        terminationUnconfirmed = !group.isNodePool()
                && removals.stream()
                        .anyMatch(removal -> removal.awaitsCloud(now)
                                && group.instance(removal.instanceId())
                                        .filter(Instance::countsTowardsTarget)
                                        .isPresent());
        memory = state.pool(group.name()).edit(this::forgetOldFailures);
        boolean watched = state.cadence().scannedRecently(now, settings);
        trackUnregistered(unmatched, watched);
        if (!group.isNodePool()) {
            trackUnfilled(watched);
            trackStartUps();
            noticeResets();
        }
    }

    /** If someone else has changed the target meanwhile, a call that had no clear answer can still land on top of that. */
    private boolean mayStillLand(Resize resize) {
        boolean unchanged = resize.from() == group.target() || (resize.isGrowth() && group.target() < resize.from());
        return ConsistencyDelay.isRunning(resize.at(), now)
                && (unchanged
                        || (group.target() != resize.to()
                                && now.isBefore(resize.at().plus(ConsistencyDelay.LATEST_EFFECT))));
    }

    PoolMemory memory() {
        return memory;
    }

    /** The stored resize that the cloud has yet to show. */
    @Nullable
    Resize unconfirmed() {
        return unconfirmed;
    }

    boolean hasUnconfirmedChange() {
        return unconfirmed != null || terminationUnconfirmed;
    }

    int expectedTarget() {
        return unconfirmed != null && unconfirmed.isGrowth()
                ? Math.max(unconfirmed.to(), group.target())
                : group.target() + unlisted.stream().mapToInt(Launch::count).sum();
    }

    List<Launch> unlisted() {
        return unlisted;
    }

    /** How many instances are still expected to register a node. */
    int onOrder() {
        PoolMemory.Unfilled unfilled = memory.unfilled();
        int missing = expectedTarget() - group.filled();
        return Math.max(0, booting.size() + (unfilled != null && unfilled.failed() ? 0 : missing));
    }

    /** Instances that failed, or did not register in time. */
    public List<Instance> failedInstances() {
        return failed;
    }

    List<Node> possibleNodes() {
        return List.copyOf(possibleNodes);
    }

    /** Whether one of the nodes that match no instance could be running on this instance. */
    public boolean mayHaveNode(Instance instance) {
        return possiblyRegistered.contains(instance);
    }

    /** Those that run and have no node, even if their termination is planned: it may take long to succeed. */
    List<Instance> instancesWithoutNode() {
        return Stream.of(booting, failed, leaving).flatMap(List::stream).toList();
    }

    List<Instance> bootingInstances() {
        return booting;
    }

    /** Whether the launch has failed, and both this scan and the previous one found the same capacity unfilled. */
    public boolean mayCancelUnfilled() {
        return cancellable && !hasUnconfirmedChange();
    }

    private void forgetOldFailures(PoolMemory.Draft draft) {
        Instant horizon = now.minus(settings.get(ScaleUpOptions.NODE_GROUP_BACKOFF_RESET_TIMEOUT));
        Backoff backoff = draft.backoff;
        if (backoff != null
                && (backoff.isStaleAt(now, horizon)
                        || (!backoff.isRunningAt(now)
                                && nodes.stream()
                                        .anyMatch(stateNode -> stateNode.is(StateNode.Condition.READY)
                                                && stateNode.node().created().isAfter(backoff.until()))))) {
            draft.backoff = null;
        }
        draft.damping = unlessStale(draft.damping, horizon);
        draft.growthDenial = unlessStale(draft.growthDenial, horizon);
        draft.terminationDenial = unlessStale(draft.terminationDenial, now.minus(Duration.ofDays(1)));
        draft.zoneFailures = draft.zoneFailures == null ? null : draft.zoneFailures.withoutStale(now, horizon);
        draft.lastGrowth = notAfterNow(draft.lastGrowth);
        draft.lastGrowthForPods = notAfterNow(draft.lastGrowthForPods);
        draft.lastRemoval = notAfterNow(draft.lastRemoval);
        draft.lastFailedRemoval = notAfterNow(draft.lastFailedRemoval);
        draft.resets = draft.lastGrowth == null || draft.lastGrowth.isBefore(horizon) ? 0 : draft.resets;
    }

    private @Nullable Backoff unlessStale(@Nullable Backoff backoff, Instant horizon) {
        return backoff != null && backoff.isStaleAt(now, horizon) ? null : backoff;
    }

    /** Replaces a timestamp from the future (clock skew) with now, so that its cool-down does not last too long. */
    private @Nullable Instant notAfterNow(@Nullable Instant time) {
        return time != null && time.isAfter(now.plus(Cadence.CLOCK_SKEW)) ? now : time;
    }

    private void trackUnregistered(UnmatchedNodes unmatched, boolean watched) {
        Set<String> registered = nodes.stream()
                .map(StateNode::instance)
                .filter(Objects::nonNull)
                .map(Instance::id)
                .collect(Collectors.toSet());
        Map<String, Instant> firstSeen = new TreeMap<>();
        List<String> launchedByOthers = new ArrayList<>();
        for (Instance instance : group.instances()) {
            if (!instance.countsTowardsTarget() || registered.contains(instance.id())) {
                continue;
            }
            if (beingRemoved.contains(instance.id())) {
                leaving.add(instance);
                continue;
            }
            Instant since = watched ? memory.unregistered().getOrDefault(instance.id(), now) : now;
            firstSeen.put(instance.id(), since);
            boolean notOrdered = isLaunchedByOthers(instance);
            if (notOrdered) {
                launchedByOthers.add(instance.id());
            }
            List<Node> candidates =
                    unmatched.mightRunOn(instance, notOrdered ? Instant.EPOCH : since.minus(provisionTime));
            if (!candidates.isEmpty()) {
                possiblyRegistered.add(instance);
            }
            // An overdue instance has not failed if an unmatched node, not yet attributed to another instance, could be
            // its node.
            if (!now.isBefore(since.plus(provisionTime)) && candidates.stream().anyMatch(possibleNodes::add)) {
                continue;
            }
            if (instance.state() == Instance.State.FAILED) {
                failed.add(instance);
                backOff(
                        since,
                        group.launchFailure() == null
                                ? "instance " + instance.id() + " failed"
                                : group.launchFailure().message());
            } else if (!now.isBefore(since.plus(provisionTime))) {
                failed.add(instance);
                backOff(
                        since.plus(provisionTime),
                        "instance " + instance.id() + " did not register within " + Durations.format(provisionTime));
            } else {
                booting.add(instance);
            }
        }
        memory = memory.edit(draft -> {
            draft.unregistered = firstSeen;
            draft.launchedByOthers = launchedByOthers.stream().sorted().toList();
        });
    }

    /**
     * Whether the instance appeared without a scale-up by Outrigger. This is decided when it is first seen, so a later
     * scale-up does not change it.
     */
    private boolean isLaunchedByOthers(Instance instance) {
        Instant lastGrowth = memory.lastGrowth();
        return memory.unregistered().containsKey(instance.id())
                ? memory.launchedByOthers().contains(instance.id())
                : lastGrowth == null || !now.isBefore(lastGrowth.plus(provisionTime));
    }

    private void trackUnfilled(boolean watched) {
        PoolMemory.Unfilled before = memory.unfilled();
        int filled = group.filled();
        if (expectedTarget() <= filled) {
            memory = memory.edit(draft -> draft.unfilled = null);
            return;
        }
        // A larger target is a new order, so the provision timeout starts again.
        boolean continued = before != null && expectedTarget() <= before.target();
        Instant since = before != null && continued && watched ? before.since() : orderedAt();
        String failure = failure(since);
        boolean hasFailed =
                failure != null || (before != null && continued && before.failed() && filled <= before.filled());
        if (failure != null && !(before != null && continued && before.failed())) {
            backOffAfterFailedScaleUp(failure);
        }
        cancellable = hasFailed && before != null && before.target() == group.target() && before.filled() == filled;
        memory = memory.edit(
                draft -> draft.unfilled = new PoolMemory.Unfilled(since, expectedTarget(), filled, hasFailed));
    }

    private Instant orderedAt() {
        Instant lastGrowth = memory.lastGrowth();
        return lastGrowth != null && lastGrowth.isAfter(now.minus(Cadence.LONGEST_GAP)) ? lastGrowth : now;
    }

    private @Nullable String failure(Instant since) {
        LaunchFailure reported = group.launchFailure();
        if (unconfirmed == null
                && reported != null
                && (reported.at() == null || reported.at().isAfter(since.minus(Cadence.CLOCK_SKEW)))) {
            return reported.message();
        }
        return now.isBefore(since.plus(provisionTime))
                ? null
                : "the cloud did not launch the ordered instances within " + Durations.format(provisionTime);
    }

    private void trackStartUps() {
        Instant lastGrowth = memory.lastGrowth();
        Duration startUp = settings.get(ScaleUpOptions.MAX_NODE_STARTUP_TIME);
        for (StateNode stateNode : nodes) {
            if (lastGrowth != null
                    && stateNode.neverStarted()
                    && stateNode.node().created().isAfter(lastGrowth.minus(Cadence.CLOCK_SKEW))) {
                backOff(
                        stateNode.node().created().plus(startUp),
                        "node " + stateNode.name() + " did not become ready within " + Durations.format(startUp));
            }
        }
    }

    private void noticeResets() {
        if (unconfirmed == null && group.target() < memory.raisedTo()) {
            memory = memory.edit(draft -> {
                draft.resets++;
                draft.raisedTo = 0;
            });
        }
    }

    /**
     * Counts a failure once. It is not counted again by later scans that still see it, nor while a back-off is running.
     */
    private void backOff(Instant failedAt, String message) {
        Backoff before = memory.backoff();
        // A node pool holds back only the offerings that failed.
        if (!group.isNodePool()
                && (before == null || (failedAt.isAfter(before.lastFailure()) && !before.isRunningAt(now)))) {
            memory = memory.edit(draft -> draft.backoff = Backoff.ofGroup(before, now, settings, message));
        }
    }

    /** A scale-up that fails during a back-off shows that the cause lasts. The wait starts again, and is not doubled. */
    private void backOffAfterFailedScaleUp(String message) {
        Backoff before = memory.backoff();
        if (before != null && before.isRunningAt(now)) {
            memory = memory.edit(draft -> draft.backoff = before.restartedAt(now));
        } else {
            backOff(now, message);
        }
    }
}
