package dev.outrigger.groups.oci;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.ServiceException;
import dev.outrigger.engine.group.GroupListing;
import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.port.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Reads pools side by side, in at most half of the time left, so that one that fails or hangs does not stop the others. */
final class PoolListing {
    private static final int AT_ONCE = 4;
    private static final Duration LONGEST = Duration.ofMinutes(1);

    @FunctionalInterface
    interface Reader {
        NodeGroup read(String pool, Consumer<String> notices, Deadline deadline);
    }

    private PoolListing() {}

    static GroupListing of(List<String> pools, Reader reader, Deadline deadline) {
        Deadline limit = Deadline.after(deadline.timeout(LONGEST).dividedBy(2));
        Set<String> notices = new ConcurrentSkipListSet<>();
        Map<String, CompletableFuture<NodeGroup>> reads = new LinkedHashMap<>();
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
        for (String pool : pools) {
            reads.put(pool, CompletableFuture.supplyAsync(() -> reader.read(pool, notices::add, limit), threads));
        }
        threads.shutdown();

        List<NodeGroup> groups = new ArrayList<>();
        Map<String, String> unreadable = new TreeMap<>();
        List<BadInputException> mistakes = new ArrayList<>();
        reads.forEach((pool, read) -> {
            try {
                groups.add(read.join());
            } catch (CompletionException e) {
                Throwable failure = Objects.requireNonNullElse(e.getCause(), e);
                unreadable.put(
                        pool,
                        failure instanceof BadInputException || failure instanceof ServiceException
                                ? String.valueOf(failure.getMessage())
                                : "OKE's answer could not be understood: " + failure);
                if (failure instanceof BadInputException mistake) {
                    mistakes.add(mistake);
                }
            }
        });
        // One 404 among good pools is a deleted pool. Nothing but 404s is a missing right or the wrong region.
        if (mistakes.size() == pools.size()) {
            throw mistakes.get(0);
        }
        return new GroupListing(groups, unreadable, List.copyOf(notices));
    }
}
