package dev.outrigger.store.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.DocumentStore.Document;
import dev.outrigger.engine.ports.HistoryStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Stores the state document in a local file: a header line with a magic string and the version, then the bytes. A new
 * version is written to a temporary file and renamed, so a reader never sees a partial document, even if the writer is
 * killed.
 */
public final class FileDocumentStore implements DocumentStore {
    private static final String MAGIC = "outrigger-state ";
    private static final Pattern HEADER = Pattern.compile(MAGIC + "([0-9a-f-]{36})\n");
    private static final int HEADER_LENGTH = MAGIC.length() + 36 + 1;

    private final Path path;

    public FileDocumentStore(Path path) {
        this.path = path;
    }

    @Override
    public Optional<Document> read(Deadline deadline) {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new BadInputException(
                    "the state file " + path + " is a directory or a device; name an ordinary file");
        }
        try (InputStream content = Files.newInputStream(path)) {
            byte[] start = content.readNBytes(HEADER_LENGTH);
            if (start.length == 0) {
                return Optional.empty();
            }
            Matcher header = HEADER.matcher(new String(start, UTF_8));
            if (!header.matches()) {
                throw new BadInputException(
                        path + " is not an Outrigger state file, or is corrupt, and was left as it is. "
                                + "Name another file, or delete this one to reset the state (which only restarts the timers).");
            }
            return Optional.of(new Document(content.readAllBytes(), header.group(1)));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (IOException failure) {
            throw translate("read the state file " + path, failure);
        }
    }

    @Override
    public Optional<String> replace(@Nullable String expected, byte[] bytes, Deadline deadline) {
        // Check before locking, so that no lock file is created next to a file that is not Outrigger's.
        if (!hasVersion(expected, deadline)) {
            return Optional.empty();
        }
        try {
            Path file = realFile();
            try (WriteLock unused = WriteLock.acquire(sibling(file, "lock"), deadline)) {
                return hasVersion(expected, deadline) ? Optional.of(write(file, bytes)) : Optional.empty();
            }
        } catch (IOException failure) {
            throw translate("write the state file " + path, failure);
        }
    }

    @Override
    public String location() {
        return path.toString();
    }

    @Override
    public HistoryStore history() {
        return new FileHistoryStore(path.resolveSibling(path.getFileName() + ".history"));
    }

    private boolean hasVersion(@Nullable String version, Deadline deadline) {
        return read(deadline).map(Document::version).equals(Optional.ofNullable(version));
    }

    /** Resolves symbolic links, so that the rename does not replace them and every path to the file shares one lock. */
    private Path realFile() throws IOException {
        Path file = path.toAbsolutePath();
        while (Files.isSymbolicLink(file)) {
            file = file.resolveSibling(Files.readSymbolicLink(file));
        }
        Path directory = Objects.requireNonNull(file.getParent());
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory);
        }
        return file;
    }

    private static String write(Path file, byte[] bytes) throws IOException {
        String version = UUID.randomUUID().toString();
        Path temporary = sibling(file, "draft");
        Files.deleteIfExists(temporary);
        try (FileChannel channel =
                FileChannel.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            if (Files.exists(file) && Files.getFileAttributeView(file, PosixFileAttributeView.class) != null) {
                Files.setPosixFilePermissions(temporary, Files.getPosixFilePermissions(file));
            }
            OutputStream content = Channels.newOutputStream(channel);
            content.write((MAGIC + version + "\n").getBytes(UTF_8));
            content.write(bytes);
            channel.force(true);
        }
        Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
        return version;
    }

    private static Path sibling(Path file, String purpose) {
        return file.resolveSibling("." + file.getFileName() + ".outrigger-" + purpose);
    }

    static RuntimeException translate(String attempt, IOException failure) {
        String message = "cannot " + attempt + ": "
                + (failure instanceof AccessDeniedException ? "permission denied for " : "") + failure.getMessage();
        return failure instanceof FileSystemException
                ? new BadInputException(message, failure)
                : new ServiceException(message, failure);
    }
}
