package dev.outrigger.runtime;

import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.DocumentStore.Document;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A document in memory, which counts its writes. */
public final class MemoryDocuments implements DocumentStore {
    private final MemoryHistory history = new MemoryHistory();
    public BooleanSupplier refusesWrites = () -> false;
    private Document document;
    private int writes;

    @Override
    public Optional<Document> read(Deadline deadline) {
        return Optional.ofNullable(document);
    }

    @Override
    public Optional<String> replace(String expected, byte[] bytes, Deadline deadline) {
        if (refusesWrites.getAsBoolean()) {
            throw new ServiceException("the table does not answer");
        }
        if (!Objects.equals(expected, document == null ? null : document.version())) {
            return Optional.empty();
        }
        document = new Document(bytes, "v" + ++writes);
        return Optional.of(document.version());
    }

    @Override
    public String location() {
        return "table/cluster";
    }

    @Override
    public MemoryHistory history() {
        return history;
    }

    public int writes() {
        return writes;
    }
}
