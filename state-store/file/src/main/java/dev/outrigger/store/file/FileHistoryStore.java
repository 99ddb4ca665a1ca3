package dev.outrigger.store.file;

import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.engine.ports.HistoryStore.PageId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps each page of the history as a file in one folder. Each new hour deletes the pages that have expired. */
final class FileHistoryStore implements HistoryStore {
    private static final String SUFFIX = ".jsonl.gz";
    private static final String PAGES = "????-??-??T??.*" + SUFFIX;

    private final Path folder;

    FileHistoryStore(Path folder) {
        this.folder = folder;
    }

    /** A page never returns to an earlier content, so the content serves as its version. */
    @Override
    public Optional<DocumentStore.Document> read(PageId page, Deadline deadline) {
        try (InputStream content = Files.newInputStream(folder.resolve(page + SUFFIX))) {
            byte[] bytes = content.readNBytes(MOST_BYTES);
            return Optional.of(new DocumentStore.Document(bytes, versionOf(bytes)));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (IOException failure) {
            throw FileDocumentStore.translate("read the history in " + folder, failure);
        }
    }

    @Override
    public Optional<String> replace(
            PageId page, @Nullable String expected, byte[] bytes, Duration retention, Deadline deadline) {
        try {
            Files.createDirectories(folder);
            try (WriteLock unused = WriteLock.acquire(folder.resolve(".lock"), deadline)) {
                if (!read(page, deadline).map(DocumentStore.Document::version).equals(Optional.ofNullable(expected))) {
                    return Optional.empty();
                }
                if (page.number() == 0 && expected == null) {
                    deleteBefore(new PageId(page.hour().minus(retention), 0));
                }
                Files.move(
                        Files.write(folder.resolve(".draft"), bytes),
                        folder.resolve(page + SUFFIX),
                        StandardCopyOption.ATOMIC_MOVE);
                return Optional.of(versionOf(bytes));
            }
        } catch (IOException failure) {
            throw FileDocumentStore.translate("write the history in " + folder, failure);
        }
    }

    private void deleteBefore(PageId oldestKept) throws IOException {
        String first = oldestKept.toString();
        try (DirectoryStream<Path> pages = Files.newDirectoryStream(folder, PAGES)) {
            for (Path file : pages) {
                if (file.getFileName().toString().compareTo(first) < 0) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }

    private static String versionOf(byte[] bytes) {
        return bytes.length + "/" + Arrays.hashCode(bytes);
    }
}
