package dev.outrigger.engine.state;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Per-node timers, each keyed by a {@link Digest} that includes its node's UID.
 *
 * @param settingsDigest a digest of the settings under which the nodes were found unneeded
 * @param jobEvictions when a pod of each Job was last evicted, by the Job's key; kept for the {@link ConsistencyDelay}
 * @param unhealthySince since when too many nodes have been unready
 * @param waste absent unless consolidation is on
 * @param deletionCostsDeniedAt when the optional permission to patch pods was last denied
 * @param gangs by the gang's name; absent if there is none
 */
public record Timers(
        String settingsDigest,
        Map<String, Unneeded> unneeded,
        Map<String, Backoff> failedDrains,
        Map<String, Instant> jobEvictions,
        @Nullable Instant unhealthySince,
        @Nullable LoadChecksum load,
        @Nullable Waste waste,
        @Nullable Instant deletionCostsDeniedAt,
        @Nullable Map<String, GangOrder> gangs) {
    public static final Timers NONE = new Timers("", Map.of(), Map.of(), Map.of(), null, null, null, null, null);

    private static final String REPLACEMENT = "/replacement";
    private static final String RETURN = "/return";

    /** A running timer. The node's name makes the state readable. */
    public record Unneeded(String node, Instant since) {}

    /**
     * The back-off after a replacement of the node was aborted with pods already evicted. It blocks only another
     * replacement.
     */
    public Optional<Backoff> failedReplacement(String nodeUid) {
        return Optional.ofNullable(failedDrains.get(Digest.of(nodeUid + REPLACEMENT)));
    }

    public Timers withFailedReplacement(String nodeUid, Function<@Nullable Backoff, Backoff> next) {
        return withFailedDrain(nodeUid + REPLACEMENT, next);
    }

    /**
     * The back-off after a drain was aborted because an evicted pod came back. It applies only while such a pod is on
     * the node.
     */
    public Optional<Backoff> podCameBack(String nodeUid) {
        return Optional.ofNullable(failedDrains.get(Digest.of(nodeUid + RETURN)));
    }

    public Timers withPodCameBack(String nodeUid, Function<@Nullable Backoff, Backoff> next) {
        return withFailedDrain(nodeUid + RETURN, next);
    }

    public Timers withFailedDrain(String nodeUid, Function<@Nullable Backoff, Backoff> next) {
        Map<String, Backoff> changed = new TreeMap<>(failedDrains);
        changed.compute(Digest.of(nodeUid), (unused, earlier) -> next.apply(earlier));
        return edit(draft -> draft.failedDrains = changed);
    }

    /**
     * Backs off after a replacement was cancelled before its drain. Each attempt launches a node, so the wait is long.
     */
    public Timers withReplacementCalledOff(String nodeUid, Instant now, String why) {
        return withFailedDrain(
                nodeUid,
                earlier -> Backoff.after(
                        earlier,
                        now,
                        Duration.ofMinutes(30),
                        Duration.ofHours(6),
                        "its replacement was cancelled: " + why));
    }

    /** The back-off after the node's drain or replacement was aborted, whatever the cause. */
    public Optional<Backoff> failedDrain(String nodeUid) {
        return Optional.ofNullable(failedDrains.get(Digest.of(nodeUid)));
    }

    public Timers withJobEviction(String job, Instant time) {
        Map<String, Instant> changed = new TreeMap<>(jobEvictions);
        changed.put(job, time);
        return edit(draft -> draft.jobEvictions = changed);
    }

    public Timers withLoad(LoadChecksum value) {
        return edit(draft -> draft.load = value);
    }

    public Timers withGangs(Map<String, GangOrder> value) {
        return edit(draft -> draft.gangs = value.isEmpty() ? null : value);
    }

    public Timers withWaste(Waste value) {
        return edit(draft -> draft.waste = value);
    }

    public Timers withDeletionCostsDeniedAt(Instant time) {
        return edit(draft -> draft.deletionCostsDeniedAt = time);
    }

    private Timers edit(Consumer<Draft> change) {
        Draft draft = new Draft(this);
        change.accept(draft);
        return new Timers(
                settingsDigest,
                unneeded,
                draft.failedDrains,
                draft.jobEvictions,
                unhealthySince,
                draft.load,
                draft.waste,
                draft.deletionCostsDeniedAt,
                draft.gangs);
    }

    /** A mutable copy of the parts that change one at a time. */
    private static final class Draft {
        Map<String, Backoff> failedDrains;
        Map<String, Instant> jobEvictions;

        @Nullable
        LoadChecksum load;

        @Nullable
        Waste waste;

        @Nullable
        Instant deletionCostsDeniedAt;

        @Nullable
        Map<String, GangOrder> gangs;

        Draft(Timers timers) {
            failedDrains = timers.failedDrains;
            jobEvictions = timers.jobEvictions;
            load = timers.load;
            waste = timers.waste;
            deletionCostsDeniedAt = timers.deletionCostsDeniedAt;
            gangs = timers.gangs;
        }
    }
}
