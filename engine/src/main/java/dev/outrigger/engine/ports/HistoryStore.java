package dev.outrigger.engine.ports;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stores a cluster's history beside its state document, as pages that expire. Each hour's pages are numbered from 0 with no gap, so they can be found by
 * key alone. It is safe for several threads.
 */
public interface HistoryStore {
    /** No page may be larger, so that it fits an item of every store. */
    int MOST_BYTES = 250_000;

    /** {@code hour} is a whole hour. */
    record PageId(Instant hour, int number) {
        private static final DateTimeFormatter HOUR =
                DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH", Locale.ROOT).withZone(ZoneOffset.UTC);

        public PageId next() {
            return new PageId(hour, number + 1);
        }

        /** The store may delete the page from this time on. */
        public Instant expiry(Duration retention) {
            return hour.plus(Duration.ofHours(1)).plus(retention);
        }

        /** For example {@code 2026-06-01T03.0}. The text of an earlier hour sorts first. */
        @Override
        public String toString() {
            return HOUR.format(hour) + "." + number;
        }
    }

    /** As {@link DocumentStore#read}. A page whose envelope is damaged reads as no bytes. */
    Optional<DocumentStore.Document> read(PageId page, Deadline deadline);

    /** As {@link DocumentStore#replace}. */
    Optional<String> replace(
            PageId page, @Nullable String expected, byte[] bytes, Duration retention, Deadline deadline);
}
