package dev.outrigger.engine.state;

import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Per-node times, each filed under a {@link Digest} that includes its node's UID.
 *
 * @param settingsDigest of the settings under which the nodes were found unneeded
 */
public record Timers(String settingsDigest, Map<String, Unneeded> unneeded, Map<String, Backoff> failedDrains) {
    public static final Timers NONE = new Timers("", Map.of(), Map.of());

    /** A running timer. The node's name is there for people. */
    public record Unneeded(String node, Instant since) {}

    public Timers withFailedDrain(String nodeUid, Function<@Nullable Backoff, Backoff> next) {
        Map<String, Backoff> changed = new TreeMap<>(failedDrains);
        changed.compute(Digest.of(nodeUid), (unused, earlier) -> next.apply(earlier));
        return new Timers(settingsDigest, unneeded, changed);
    }
}
