package dev.outrigger.engine.history;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * The figures at one scan: all of them, or those that changed since the sample before.
 *
 * @param validFor how long they stand if no further sample follows. Any time after that counts as not recorded
 */
public record Sample(Instant time, Duration validFor, boolean full, Map<Series, Double> set, List<Series> unset)
        implements HistoryItem {}
