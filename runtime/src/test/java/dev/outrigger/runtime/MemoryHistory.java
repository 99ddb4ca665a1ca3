package dev.outrigger.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.engine.ports.HistoryStore.PageId;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Pages in memory, which can be damaged or refused, and which count what a store would bill. */
public final class MemoryHistory implements HistoryStore {
    public final Map<PageId, DocumentStore.Document> pages = new ConcurrentHashMap<>();
    public boolean down;
    public boolean losesAnswers;
    public int writes;
    public long kilobytesWritten;

    @Override
    public Optional<DocumentStore.Document> read(PageId page, Deadline deadline) {
        failIf(down);
        return Optional.ofNullable(pages.get(page));
    }

    @Override
    public Optional<String> replace(PageId page, String expected, byte[] bytes, Duration retention, Deadline deadline) {
        if (!read(page, deadline).map(DocumentStore.Document::version).equals(Optional.ofNullable(expected))) {
            return Optional.empty();
        }
        assertThat(bytes.length).isLessThanOrEqualTo(MOST_BYTES);
        pages.put(page, new DocumentStore.Document(bytes, "v" + ++writes));
        kilobytesWritten += bytes.length / 1024 + 1;
        failIf(losesAnswers);
        return Optional.of("v" + writes);
    }

    private static void failIf(boolean condition) {
        if (condition) {
            throw new ServiceException("the table does not answer");
        }
    }
}
