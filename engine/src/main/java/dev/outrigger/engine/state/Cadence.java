package dev.outrigger.engine.state;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Cluster;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the last completed scan stored so that later ticks can tell whether to scan.
 *
 * @param pendingDigest a digest of the pods that were unschedulable
 * @param clusterVersion the {@link Cluster#version()} that it read
 * @param halted why it found scaling halted or paused; null if it did not
 */
public record Cadence(
        @Nullable Instant lastScan,
        @Nullable Instant wakeAt,
        String pendingDigest,
        String clusterVersion,
        @Nullable String halted) {
    public static final Cadence NEVER_SCANNED = new Cadence(null, null, "", "", null);

    /** The largest assumed clock difference between two invocations, or between Outrigger and a cloud. */
    public static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

    /** How far ahead a scan sets {@code wakeAt} at most. */
    public static final Duration FULL_SCAN_PERIOD = Duration.ofMinutes(1);

    /** A longer gap between scans restarts the timers. */
    public static final Duration LONGEST_GAP = Duration.ofMinutes(5);

    /**
     * Whether the last scan is recent enough for timers to keep running. Time during which no scan ran does not count.
     */
    public boolean scannedRecently(Instant now, Settings settings) {
        return lastScan != null
                && !now.isAfter(lastScan.plus(longestGap(settings)))
                && !lastScan.isAfter(now.plus(CLOCK_SKEW));
    }

    /** A longer time between two scans is an outage. */
    public static Duration longestGap(Settings settings) {
        return Collections.max(
                List.of(LONGEST_GAP, settings.get(GeneralOptions.SCAN_INTERVAL).multipliedBy(3)));
    }

    public Cadence scannedAt(Instant time) {
        return new Cadence(time, wakeAt, pendingDigest, clusterVersion, halted);
    }

    public Cadence wakingAt(Instant time) {
        return new Cadence(lastScan, time, pendingDigest, clusterVersion, halted);
    }
}
