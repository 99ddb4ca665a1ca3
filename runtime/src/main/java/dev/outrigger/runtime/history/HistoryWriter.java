package dev.outrigger.runtime.history;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.history.Entry;
import dev.outrigger.engine.history.FinishedScan;
import dev.outrigger.engine.history.HistoryItem;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.engine.scan.Recorder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Appends each scan's entries and figures to the history. Keep it between scans: it then reads nothing, and retries the entries of a failed write. */
public final class HistoryWriter implements Recorder {
    /** An entry is filed under the hour of its write, and readers look this far beyond the period that they want. */
    static final Duration LATEST_WRITE = Duration.ofHours(1);

    /** Half of the default interval between ticks, so that a store that does not answer delays no tick. */
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** A little under the period of full scans, so that each of those takes a sample. */
    private static final Duration SAMPLE_PERIOD = Duration.ofSeconds(55);

    private static final int MOST_ATTEMPTS = 3;
    private static final int MOST_UNWRITTEN = 10_000;

    private final HistoryStore store;
    private final Set<Entry> unwritten = new LinkedHashSet<>();
    private @Nullable OpenHour open;

    public HistoryWriter(HistoryStore store) {
        this.store = store;
    }

    @Override
    public void record(FinishedScan scan, Deadline deadline) {
        int days = scan.inputs().settings().get(GeneralOptions.HISTORY_DAYS);
        if (days == 0) {
            return;
        }
        Instant now = scan.report().now();
        unwritten.removeIf(
                entry -> unwritten.size() > MOST_UNWRITTEN || entry.time().isBefore(now.minus(LATEST_WRITE)));
        unwritten.addAll(scan.entries());
        Deadline soon = Deadline.after(deadline.timeout(TIMEOUT));
        OpenHour hour = hourOf(now);
        for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
            // A write whose answer was lost shows up here, and is not repeated.
            hour.catchUp(this::markStored, soon);
            List<HistoryItem> items = new ArrayList<>(unwritten);
            if (isSampleDue(scan, hour)) {
                items.addAll(PageFormat.split(hour.toStore(scan.sample())));
            }
            if (hour.append(items, this::markStored, Duration.ofDays(days), soon)) {
                return;
            }
        }
        throw new ServiceException("other invocations keep writing the same page");
    }

    private void markStored(HistoryItem item) {
        if (item instanceof Entry entry) {
            unwritten.remove(entry);
        }
    }

    private OpenHour hourOf(Instant now) {
        Instant hour = now.truncatedTo(ChronoUnit.HOURS);
        if (open == null || !open.hour().equals(hour)) {
            open = new OpenHour(store, hour);
        }
        return open;
    }

    private boolean isSampleDue(FinishedScan scan, OpenHour hour) {
        Instant now = scan.report().now();
        Instant last = hour.sampledAt();
        return last == null
                || (!now.isBefore(last)
                        && (!unwritten.isEmpty()
                                || !now.isBefore(last.plus(SAMPLE_PERIOD))
                                || scan.hasNewsSince(hour.gauges())));
    }
}
