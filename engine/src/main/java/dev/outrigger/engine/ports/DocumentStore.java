package dev.outrigger.engine.ports;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stores one cluster's state document as bytes. Failures throw, but a version conflict does not. */
public interface DocumentStore {
    /** The stored bytes, and the version to pass to {@link DocumentStore#replace}. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or shared; a copy would only cost time.
    record Document(byte[] bytes, String version) {}

    /** A strongly consistent read. Empty if nothing is stored. It creates nothing. */
    Optional<Document> read(Deadline deadline);

    /**
     * Stores {@code bytes} if the stored version is {@code expected}, or if nothing is stored and that is null. Returns
     * the new version, or empty if the condition failed. Versions never repeat, even after the document was deleted.
     */
    Optional<String> replace(@Nullable String expected, byte[] bytes, Deadline deadline);

    /** Where the document is, for messages: a path, or a table and key. */
    String location();

    /** The same cluster's history, which needs no further permission. */
    HistoryStore history();
}
