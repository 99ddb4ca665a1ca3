package dev.outrigger.testbed.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.DocumentStore.Document;
import dev.outrigger.engine.ports.HistoryStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What the scan relies on in every {@link DocumentStore}. Each test must start with nothing stored. */
public abstract class DocumentStoreContract {
    private static final int WRITERS = 6;
    private static final int ROUNDS = 4;

    protected final Deadline deadline = Deadline.after(Duration.ofMinutes(2));

    /** A new client of this test's document for {@code cluster}. Two calls with one name reach the same document. */
    protected abstract DocumentStore open(String cluster);

    /** Deletes the document without going through the store, as an operator would. */
    protected abstract void delete(String cluster);

    @Test
    void readsNothingAtFirstAndCreatesNothing() {
        assertThat(open("a").read(deadline)).isEmpty();
        assertThat(open("a").read(deadline)).isEmpty();
        assertThat(open("a").location()).isNotBlank();
    }

    @Test
    void anotherClientReadsTheSameBytesAndVersion() {
        byte[] bytes = new byte[200_000];
        new Random(1).nextBytes(bytes);

        String version = open("a").replace(null, bytes, deadline).orElseThrow();

        Document stored = open("a").read(deadline).orElseThrow();
        assertThat(stored.bytes()).isEqualTo(bytes);
        assertThat(stored.version()).isEqualTo(version);
    }

    @Test
    void onlyTheFirstWriterCreatesTheDocument() {
        assertThat(write("a", null, "first")).isPresent();

        assertThat(write("a", null, "second")).isEmpty();
        assertThat(text("a")).isEqualTo("first");
    }

    @Test
    void aStaleVersionChangesNothing() {
        String stale = write("a", null, "a long first text").orElseThrow();
        assertThat(write("a", stale, "second")).isPresent();

        assertThat(write("a", stale, "late")).isEmpty();
        assertThat(text("a")).isEqualTo("second");
    }

    @Test
    void writingTheSameBytesStillChangesTheVersion() {
        String first = write("a", null, "same").orElseThrow();

        assertThat(write("a", first, "same").orElseThrow()).isNotEqualTo(first);
        assertThat(write("a", first, "same")).isEmpty();
    }

    @Test
    void aVersionFromBeforeADeletionNeverMatchesAgain() {
        String old = write("a", null, "same").orElseThrow();
        delete("a");

        assertThat(write("a", old, "late")).isEmpty();
        assertThat(open("a").read(deadline)).isEmpty();
        assertThat(write("a", null, "same").orElseThrow()).isNotEqualTo(old);
        assertThat(write("a", old, "late")).isEmpty();
    }

    @Test
    void clustersDoNotShareADocument() {
        assertThat(write("a", null, "of a")).isPresent();
        assertThat(write("b", null, "of b")).isPresent();

        assertThat(List.of(text("a"), text("b"))).containsExactly("of a", "of b");
    }

    @Test
    void aRaceHasExactlyOneWinner() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
        List<DocumentStore> writers =
                Stream.generate(() -> open("a")).limit(WRITERS).toList();
        try {
            for (int round = 0; round < ROUNDS; round++) {
                String expected =
                        open("a").read(deadline).map(Document::version).orElse(null);
                CyclicBarrier start = new CyclicBarrier(WRITERS);
                List<Callable<Optional<String>>> writes = new ArrayList<>();
                for (DocumentStore writer : writers) {
                    String text = "writer " + writes.size();
                    writes.add(() -> {
                        start.await();
                        return writer.replace(expected, text.getBytes(UTF_8), deadline)
                                .map(version -> text);
                    });
                }
                List<String> winners = new ArrayList<>();
                for (Future<Optional<String>> result : threads.invokeAll(writes)) {
                    result.get().ifPresent(winners::add);
                }
                assertThat(winners).containsExactly(text("a"));
            }
        } finally {
            threads.shutdownNow();
        }
    }

    @Test
    void pagesOfTheHistoryAreApartFromTheStateAndFromEachOther() {
        HistoryStore.PageId page = new HistoryStore.PageId(Instant.parse("2026-06-01T03:00:00Z"), 0);
        Duration retention = Duration.ofDays(30);
        byte[] largest = new byte[HistoryStore.MOST_BYTES];
        new Random(1).nextBytes(largest);
        HistoryStore history = open("a").history();
        assertThat(history.read(page, deadline)).isEmpty();

        String first = history.replace(page, null, "first".getBytes(UTF_8), retention, deadline)
                .orElseThrow();
        assertThat(history.replace(page, null, "late".getBytes(UTF_8), retention, deadline))
                .isEmpty();
        assertThat(history.replace(page, first, largest, retention, deadline)).isPresent();
        assertThat(history.replace(page, first, "stale".getBytes(UTF_8), retention, deadline))
                .isEmpty();

        assertThat(open("a").history().read(page, deadline).orElseThrow().bytes())
                .isEqualTo(largest);
        assertThat(history.read(page.next(), deadline)).isEmpty();
        assertThat(open("b").history().read(page, deadline)).isEmpty();
        assertThat(open("a").read(deadline)).isEmpty();
    }

    private Optional<String> write(String cluster, @Nullable String expected, String text) {
        return open(cluster).replace(expected, text.getBytes(UTF_8), deadline);
    }

    private String text(String cluster) {
        return new String(open(cluster).read(deadline).orElseThrow().bytes(), UTF_8);
    }
}
