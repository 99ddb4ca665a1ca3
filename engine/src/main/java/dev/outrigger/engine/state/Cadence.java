package dev.outrigger.engine.state;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the last completed scan left for the ticks that follow it.
 *
 * @param pendingDigest of the pods that were unschedulable
 * @param clusterVersion the {@link Cluster#version()} that it read
 */
public record Cadence(
        @Nullable Instant lastScan, @Nullable Instant wakeAt, String pendingDigest, String clusterVersion) {
    public static final Cadence NEVER_SCANNED = new Cadence(null, null, "", "");
}
