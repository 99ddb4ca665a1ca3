package dev.outrigger.runtime.history;

import dev.outrigger.engine.history.Entry;
import dev.outrigger.engine.history.HistoryItem;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.engine.ports.HistoryStore.PageId;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads a period of the history. It skips and counts whatever is damaged. */
public final class HistoryReader {
    /** A page takes a round trip, so hours are read side by side. */
    private static final int THREADS = 16;

    /** How far the reads run ahead, which bounds the memory that a long period needs. */
    private static final int HOURS_AHEAD = 2 * THREADS;

    private static final Duration HOUR = Duration.ofHours(1);

    private final HistoryStore store;
    private final Deadline deadline;
    private int damaged;
    private int pages;

    public HistoryReader(HistoryStore store, Deadline deadline) {
        this.store = store;
        this.deadline = deadline;
    }

    /** The lines and pages that the reads so far have skipped. */
    public int damaged() {
        return damaged;
    }

    public boolean foundNothing() {
        return pages == 0;
    }

    /** The period's entries that pass the filter, oldest first. */
    public List<Entry> entries(Period period, Predicate<Entry> filter) {
        List<Entry> entries = new ArrayList<>();
        read(period, line -> !PageFormat.isSample(line), item -> {
            if (item instanceof Entry entry && period.contains(entry.time()) && filter.test(entry)) {
                entries.add(entry);
            }
        });
        entries.sort(Comparator.comparing(Entry::time));
        return entries;
    }

    /** Passes on everything from some time before the period until some time after it, with a full sample as the first sample. */
    public void replay(Period period, Consumer<HistoryItem> consumer) {
        replay(period, line -> true, consumer);
    }

    /** The same, but quicker: the samples are right only for the series of this name. */
    public void replayFor(String name, Period period, Consumer<HistoryItem> consumer) {
        replay(
                period,
                line -> !PageFormat.isSample(line) || PageFormat.isFullSample(line) || line.contains('"' + name + '"'),
                consumer);
    }

    private void replay(Period period, Predicate<String> wanted, Consumer<HistoryItem> consumer) {
        SampleJoiner joiner = new SampleJoiner(consumer);
        read(period, wanted, joiner);
        joiner.flush();
    }

    private void read(Period period, Predicate<String> wanted, Consumer<HistoryItem> consumer) {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        Deque<CompletableFuture<List<PageFormat.Page>>> ahead = new ArrayDeque<>();
        Iterator<Instant> hours = Stream.iterate(
                        period.since().truncatedTo(ChronoUnit.HOURS).minus(HOUR),
                        hour -> hour.isBefore(period.until().plus(HistoryWriter.LATEST_WRITE)),
                        hour -> hour.plus(HOUR))
                .iterator();
        try {
            while (hours.hasNext() || !ahead.isEmpty()) {
                while (hours.hasNext() && ahead.size() < HOURS_AHEAD) {
                    Instant hour = hours.next();
                    ahead.add(CompletableFuture.supplyAsync(() -> pagesOf(hour, wanted), threads));
                }
                for (PageFormat.Page page : ahead.remove().join()) {
                    pages++;
                    damaged += page.damaged();
                    page.items().forEach(consumer);
                }
            }
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        } finally {
            threads.shutdownNow();
        }
    }

    /** An hour ends at two absent pages. A single one was lost, and counts as damaged. */
    private List<PageFormat.Page> pagesOf(Instant hour, Predicate<String> wanted) {
        List<PageFormat.Page> found = new ArrayList<>();
        boolean absent = false;
        for (PageId page = new PageId(hour, 0); ; page = page.next()) {
            Optional<DocumentStore.Document> document = store.read(page, deadline);
            if (absent && document.isEmpty()) {
                return found;
            }
            if (absent) {
                found.add(new PageFormat.Page(List.of(), List.of(), 1));
            }
            document.map(stored -> PageFormat.unpack(stored.bytes(), wanted))
                    .ifPresent(read -> found.add(new PageFormat.Page(List.of(), read.items(), read.damaged())));
            absent = document.isEmpty();
        }
    }
}
