package dev.outrigger.runtime.history;

import dev.outrigger.engine.history.Gauges;
import dev.outrigger.engine.history.HistoryItem;
import dev.outrigger.engine.history.Sample;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.engine.ports.HistoryStore.PageId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The end of one hour's pages, as far as this writer knows it, and the values that their samples add up to. */
final class OpenHour {
    /** The stores bill each write by the size of the whole page, and each read by the page. This size keeps both small. */
    private static final int FULL_AT_BYTES = 3000;

    /** With one more line of the greatest length, this still fits {@link HistoryStore#MOST_BYTES} when packed. */
    private static final int FULL_AT_CHARACTERS = 80_000;

    private final HistoryStore store;
    private final Gauges gauges = new Gauges();

    private PageId page;
    private @Nullable String version;
    private List<String> lines = List.of();
    private @Nullable Instant sampledAt;

    /** Whether a reader of this hour alone would know every value. */
    private boolean complete;

    /** Whether the store may hold more than this object knows. */
    private boolean stale = true;

    OpenHour(HistoryStore store, Instant hour) {
        this.store = store;
        page = new PageId(hour, 0);
    }

    Instant hour() {
        return page.hour();
    }

    Gauges gauges() {
        return gauges;
    }

    @Nullable
    Instant sampledAt() {
        return sampledAt;
    }

    /** The sample to store for these values: only the changes, unless the hour has no full sample yet or damage follows it. */
    Sample toStore(Sample full) {
        return complete ? gauges.changesTo(full) : full;
    }

    /** Reads what other invocations have written, if there is cause to, and passes it on. */
    void catchUp(Consumer<HistoryItem> found, Deadline deadline) {
        while (stale) {
            if (deadline.remaining().isNegative()) {
                throw new ServiceException("time ran out while this hour's pages were read");
            }
            DocumentStore.Document document = store.read(page, deadline).orElse(null);
            if (document == null) {
                open(page);
                stale = false;
                return;
            }
            PageFormat.Page read = PageFormat.unpack(document.bytes(), line -> true);
            read.items().forEach(found.andThen(this::note));
            complete &= read.damaged() == 0;
            stale = !keepOpen(document, read.lines(), read.damaged() > 0);
        }
    }

    /** Returns false if another invocation wrote first. Some of the items may be stored even then, or if this throws. */
    boolean append(List<HistoryItem> items, Consumer<HistoryItem> written, Duration retention, Deadline deadline) {
        stale = true;
        for (int from = 0; from < items.size(); ) {
            List<String> longer = new ArrayList<>(lines);
            int to = from;
            for (int length = 0; to < items.size() && length < FULL_AT_CHARACTERS; to++) {
                longer.add(PageFormat.line(items.get(to)));
                length += longer.get(longer.size() - 1).length();
            }
            byte[] bytes = PageFormat.pack(longer);
            Optional<String> stored = store.replace(page, version, bytes, retention, deadline);
            if (stored.isEmpty()) {
                return false;
            }
            items.subList(from, to).forEach(written.andThen(this::note));
            keepOpen(new DocumentStore.Document(bytes, stored.get()), longer, false);
            from = to;
        }
        stale = false;
        return true;
    }

    /** Stays on the page if it takes more, or else moves to the next. All writers judge that alike, so none skips a page that another still fills. */
    private boolean keepOpen(DocumentStore.Document document, List<String> itsLines, boolean damaged) {
        if (damaged || document.bytes().length >= FULL_AT_BYTES) {
            open(page.next());
            return false;
        }
        version = document.version();
        lines = itsLines;
        return true;
    }

    private void open(PageId empty) {
        page = empty;
        version = null;
        lines = List.of();
    }

    private void note(HistoryItem item) {
        if (item instanceof Sample sample) {
            gauges.apply(sample, (series, before, after) -> {});
            sampledAt = sample.time();
            complete |= sample.full();
        }
    }
}
