package dev.outrigger.engine.state;

import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.LocalStore;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.NodeVariant;
import dev.outrigger.engine.model.Resources;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The stored state of one pool.
 *
 * @param listing null until a scan has seen the group
 * @param lastGrowthForPods the last growth that was for pending pods or headroom, and not for a replacement
 * @param backoff after failed launches
 * @param growthDenial after growth that was denied for a missing permission
 * @param terminationDenial after a termination that was denied for a missing permission
 * @param damping delays removals after a scale-up that closely followed a removal
 * @param unregistered when each instance without a node was first seen, by instance ID
 * @param launchedByOthers the unregistered instances that did not follow a scale-up by Outrigger, and so may belong to another
 *     cluster
 * @param launches present for a node pool
 * @param unansweredResize when a resize last had no clear answer
 * @param stateLostAt when a scan found no state, although node pools had launched before
 * @param raisedTo the target that Outrigger's last scale-up set; zero once Outrigger has lowered it
 * @param resets how often someone else has lowered that target
 */
public record PoolMemory(
        @Nullable Listing listing,
        @Nullable Instant lastGrowth,
        @Nullable Instant lastGrowthForPods,
        @Nullable Instant lastRemoval,
        @Nullable Instant lastFailedRemoval,
        @Nullable Backoff backoff,
        @Nullable Backoff growthDenial,
        @Nullable Backoff terminationDenial,
        @Nullable Backoff damping,
        @Nullable ZoneFailures zoneFailures,
        @Nullable Unfilled unfilled,
        Map<String, Instant> unregistered,
        List<String> launchedByOthers,
        @Nullable Learned learned,
        @Nullable NodeClaim claim,
        @Nullable FailedScaleUp failedScaleUp,
        @Nullable Protection protection,
        @Nullable PriceLookUp price,
        @Nullable PoolLaunches launches,
        @Nullable Roll roll,
        @Nullable Instant unansweredResize,
        @Nullable Instant stateLostAt,
        @Nullable SeenDevices devices,
        int raisedTo,
        int resets) {
    public static final PoolMemory EMPTY = new PoolMemory(
            null, null, null, null, null, null, null, null, null, null, null, Map.of(), List.of(), null, null, null,
            null, null, null, null, null, null, null, 0, 0);

    /**
     * Since when the group has been continuously listed, or continuously unreadable.
     *
     * @param size its instances plus unfilled capacity when it was last listed
     * @param hourlyPrice the most that one instance could cost at that time; null if unknown
     * @param options its last known overrides, used when a listing cannot read them
     */
    public record Listing(
            Instant since,
            boolean listed,
            int size,
            @Nullable Double hourlyPrice,
            Labels options) {}

    /** The group has had fewer instances than its target since this time. The figures are from the last scan. */
    public record Unfilled(Instant since, int target, int filled, boolean failed) {}

    /**
     * The template learned from the group's own nodes, kept for when the group is empty.
     *
     * @param since when the template version changed; older nodes tell nothing about new ones
     * @param template absent until a node of this version has been seen
     * @param staticPods the requests per node of daemon pods that belong to no known DaemonSet, including the
     *     {@code pods} resource
     * @param variants the kinds of node that differ in their labels; empty if all are alike
     * @param expected the provider's last template or, if it has none, the best that the group's nodes have shown
     * @param confirmedAt when {@code template} was first learned, or when the newest node that it is based on
     *     registered
     */
    public record Learned(
            String templateVersion,
            Instant since,
            @Nullable NodeTemplate template,
            Resources staticPods,
            List<NodeVariant> variants,
            List<LocalStore> localStores,
            @Nullable NodeTemplate expected,
            Instant confirmedAt) {
        /** Nothing has been learned from a node of this template version yet. */
        public static Learned nothing(
                String templateVersion, Instant since, @Nullable NodeTemplate expected, Instant now) {
            return new Learned(templateVersion, since, null, Resources.NONE, List.of(), List.of(), expected, now);
        }

        public Learned withTemplate(NodeTemplate value) {
            return new Learned(templateVersion, since, value, staticPods, variants, localStores, expected, confirmedAt);
        }

        public Learned expecting(String version, @Nullable NodeTemplate value) {
            return new Learned(version, since, template, staticPods, variants, localStores, value, confirmedAt);
        }
    }

    /**
     * The scale-in protection that Outrigger has set, or may have set, and must remove again.
     *
     * @param until when no write by Outrigger can still be in flight
     * @param liftInDoubtUntil when an unanswered call to remove the protection can no longer take effect
     */
    public record Protection(
            List<String> instanceIds,
            Instant until,
            @Nullable Instant liftInDoubtUntil) {}

    /**
     * The devices that the pool's nodes have published, kept for when it has none.
     *
     * @param byInstanceType a node group's are under the empty name
     */
    public record SeenDevices(String templateVersion, Map<String, List<Device>> byInstanceType) {}

    /** A node pool's launches, of which there may have been none. */
    public PoolLaunches launchesOrNone() {
        return launches == null ? PoolLaunches.NONE : launches;
    }

    /** Whether the group may have grown so recently that a stale listing does not show it. */
    public boolean mayHaveGrownUnseen(Instant now) {
        return listing == null
                || ConsistencyDelay.isRunning(listing.since(), now)
                || (lastGrowth != null && ConsistencyDelay.isRunning(lastGrowth, now));
    }

    public PoolMemory edit(Consumer<Draft> edit) {
        Draft draft = new Draft(this);
        edit.accept(draft);
        return new PoolMemory(
                draft.listing,
                draft.lastGrowth,
                draft.lastGrowthForPods,
                draft.lastRemoval,
                draft.lastFailedRemoval,
                draft.backoff,
                draft.growthDenial,
                draft.terminationDenial,
                draft.damping,
                draft.zoneFailures,
                draft.unfilled,
                draft.unregistered,
                draft.launchedByOthers,
                draft.learned,
                draft.claim,
                draft.failedScaleUp,
                draft.protection,
                draft.price,
                draft.launches,
                draft.roll,
                draft.unansweredResize,
                draft.stateLostAt,
                draft.devices,
                draft.raisedTo,
                draft.resets);
    }

    /** A mutable copy, used only inside {@link #edit}. */
    public static final class Draft {
        public @Nullable Listing listing;
        public @Nullable Instant lastGrowth;
        public @Nullable Instant lastGrowthForPods;
        public @Nullable Instant lastRemoval;
        public @Nullable Instant lastFailedRemoval;
        public @Nullable Backoff backoff;
        public @Nullable Backoff growthDenial;
        public @Nullable Backoff terminationDenial;
        public @Nullable Backoff damping;
        public @Nullable ZoneFailures zoneFailures;
        public @Nullable Unfilled unfilled;
        public Map<String, Instant> unregistered;
        public List<String> launchedByOthers;
        public @Nullable Learned learned;
        public @Nullable NodeClaim claim;
        public @Nullable FailedScaleUp failedScaleUp;
        public @Nullable Protection protection;
        public @Nullable PriceLookUp price;
        public @Nullable PoolLaunches launches;
        public @Nullable Roll roll;
        public @Nullable Instant unansweredResize;
        public @Nullable Instant stateLostAt;
        public @Nullable SeenDevices devices;
        public int raisedTo;
        public int resets;

        private Draft(PoolMemory memory) {
            listing = memory.listing;
            lastGrowth = memory.lastGrowth;
            lastGrowthForPods = memory.lastGrowthForPods;
            lastRemoval = memory.lastRemoval;
            lastFailedRemoval = memory.lastFailedRemoval;
            backoff = memory.backoff;
            growthDenial = memory.growthDenial;
            terminationDenial = memory.terminationDenial;
            damping = memory.damping;
            zoneFailures = memory.zoneFailures;
            unfilled = memory.unfilled;
            unregistered = memory.unregistered;
            launchedByOthers = memory.launchedByOthers;
            learned = memory.learned;
            claim = memory.claim;
            failedScaleUp = memory.failedScaleUp;
            protection = memory.protection;
            price = memory.price;
            launches = memory.launches;
            roll = memory.roll;
            unansweredResize = memory.unansweredResize;
            stateLostAt = memory.stateLostAt;
            devices = memory.devices;
            raisedTo = memory.raisedTo;
            resets = memory.resets;
        }
    }
}
