package dev.outrigger.store.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.DocumentStore.Document;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.contract.DocumentStoreContract;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileDocumentStoreTest extends DocumentStoreContract {
    private static final byte[] TEXT = "text".getBytes(UTF_8);

    @TempDir
    Path folder;

    @Override
    protected DocumentStore open(String cluster) {
        return new FileDocumentStore(folder.resolve(cluster));
    }

    @Override
    protected void delete(String cluster) {
        assertThat(folder.resolve(cluster).toFile().delete()).isTrue();
    }

    @Test
    void readingLeavesTheFolderEmpty() {
        open("new/state").read(deadline);

        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void createsMissingFolders() {
        assertThat(open("new/folder/state").replace(null, TEXT, deadline)).isPresent();
    }

    @Test
    void anEmptyFileCountsAsAbsentAndKeepsItsPermissions() throws IOException {
        Path file = Files.createFile(folder.resolve("state"));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));

        assertThat(open("state").read(deadline)).isEmpty();
        assertThat(open("state").replace(null, TEXT, deadline)).isPresent();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "apiVersion: v1\nkind: Config\ncurrent-context: production\nclusters: []\n",
                "{}",
                "outrigger-state 12"
            })
    void neverOverwritesAFileThatIsNotItsOwn(String content) throws IOException {
        Path file = Files.writeString(folder.resolve("other"), content);

        assertThatThrownBy(() -> open("other").replace(null, TEXT, deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(file + " is not an Outrigger state file");
        assertThat(file).hasContent(content);
        assertThat(folder.toFile().list()).containsExactly("other");
    }

    @Test
    void namesAPathThatCannotBeAFile() throws IOException {
        Files.createDirectory(folder.resolve("directory"));
        Files.writeString(folder.resolve("file"), "text");

        assertThatThrownBy(() -> open("directory").replace(null, TEXT, deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("is a directory");
        assertThatThrownBy(() -> open("file/state").replace(null, TEXT, deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("file/state");
    }

    @Test
    void writesThroughALink() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("state"));

        String version = open("link").replace(null, TEXT, deadline).orElseThrow();

        assertThat(link).isSymbolicLink();
        assertThat(open("state").read(deadline).map(Document::version)).contains(version);
    }

    @Test
    void processesLoseNoUpdateAndAKilledOneLeavesAWholeDocument() throws Exception {
        List<Process> counters = List.of(startCounter(), startCounter(), startCounter());
        List<String> written = new ArrayList<>();
        try {
            for (Process counter : counters) {
                BufferedReader output = counter.inputReader(UTF_8);
                for (int line = 0; line < 25; line++) {
                    written.add(output.readLine());
                }
            }
        } finally {
            for (Process counter : counters) {
                counter.destroyForcibly().waitFor();
            }
        }

        assertThat(written).doesNotContainNull().doesNotHaveDuplicates();
        Document left = open("state").read(deadline).orElseThrow();
        assertThat(left.bytes()).hasSize(Counter.SIZE);
        assertThat(open("state").replace(left.version(), TEXT, deadline)).isPresent();
    }

    private Process startCounter() throws IOException {
        return new ProcessBuilder(
                        Programs.java().toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Counter.class.getName(),
                        folder.resolve("state").toString())
                .start();
    }

    /** Increments a stored number until it is killed, and prints each value that it wrote. */
    static final class Counter {
        static final int SIZE = 50_000;

        public static void main(String[] arguments) throws InterruptedException {
            DocumentStore store = new FileDocumentStore(Path.of(arguments[0]));
            Deadline deadline = Deadline.after(Duration.ofMinutes(2));
            while (!deadline.remaining().isNegative()) {
                Optional<Document> stored = store.read(deadline);
                int next =
                        stored.map(document -> ByteBuffer.wrap(document.bytes()).getInt())
                                        .orElse(0)
                                + 1;
                byte[] bytes = ByteBuffer.allocate(SIZE).putInt(next).array();
                if (store.replace(stored.map(Document::version).orElse(null), bytes, deadline)
                        .isPresent()) {
                    System.out.println(next);
                    Thread.sleep(2);
                }
            }
        }

        private Counter() {}
    }

    @Test
    void aNewHourDeletesThePagesThatHaveExpiredAndNothingElse() throws IOException {
        Instant start = Instant.parse("2026-06-01T03:00:00Z");
        Path pages = Files.createDirectory(folder.resolve("state.history"));
        Files.writeString(pages.resolve("0-notes.txt"), "mine");
        for (int hours : List.of(0, 1, 25)) {
            open("state")
                    .history()
                    .replace(
                            new HistoryStore.PageId(start.plus(Duration.ofHours(hours)), 0),
                            null,
                            TEXT,
                            Duration.ofDays(1),
                            deadline);
        }

        assertThat(pages.toFile().list())
                .containsExactlyInAnyOrder(
                        ".lock", "0-notes.txt", "2026-06-01T04.0.jsonl.gz", "2026-06-02T04.0.jsonl.gz");
    }
}
