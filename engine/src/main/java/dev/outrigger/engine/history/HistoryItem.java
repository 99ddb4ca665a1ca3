package dev.outrigger.engine.history;

import java.time.Instant;

/** What the history holds: what scans did, and what the cluster cost and ran. */
public sealed interface HistoryItem permits Entry, Sample {
    Instant time();
}
