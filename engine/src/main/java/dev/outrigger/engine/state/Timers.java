package dev.outrigger.engine.state;

import java.time.Instant;
import java.util.Map;

/**
 * Per-node times, each filed under the {@link Digest} of its node's UID.
 *
 * @param settingsDigest of the settings under which the nodes were found unneeded
 */
public record Timers(String settingsDigest, Map<String, Unneeded> unneeded, Map<String, Backoff> failedDrains) {
    public static final Timers NONE = new Timers("", Map.of(), Map.of());

    /** A running timer. The node's name is there for people. */
    public record Unneeded(String node, Instant since) {}
}
