package dev.outrigger.engine.state;

import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What has failed among a pool's launches in a chosen zone.
 *
 * @param shortages by zone, the back-off after a launch there was refused
 * @param denial after the permission was denied. Meanwhile the pool's target is raised instead
 */
public record ZoneFailures(
        Map<String, Backoff> shortages, @Nullable Backoff denial) {
    public static final ZoneFailures NONE = new ZoneFailures(Map.of(), null);

    public ZoneFailures withShortage(String zone, Function<@Nullable Backoff, @Nullable Backoff> next) {
        Map<String, Backoff> changed = new TreeMap<>(shortages);
        changed.compute(zone, (unused, earlier) -> next.apply(earlier));
        return new ZoneFailures(changed, denial);
    }

    public ZoneFailures withDenial(@Nullable Backoff value) {
        return new ZoneFailures(shortages, value);
    }

    /** Null if every failure can be forgotten. */
    public @Nullable ZoneFailures withoutStale(Instant now, Instant horizon) {
        Map<String, Backoff> kept = new TreeMap<>(shortages);
        kept.values().removeIf(backoff -> backoff.isStaleAt(now, horizon));
        ZoneFailures left = new ZoneFailures(kept, denial == null || denial.isStaleAt(now, horizon) ? null : denial);
        return left.equals(NONE) ? null : left;
    }
}
