package dev.outrigger.acceptance.benchmark;

import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.engine.ports.HistoryStore.PageId;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.history.HistoryWriter;
import dev.outrigger.simulator.replay.Replay;
import dev.outrigger.simulator.replay.ReplayResult;
import dev.outrigger.simulator.replay.Trace;
import dev.outrigger.store.file.FileDocumentStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;

/**
 * Runs the real scan on a simulated cluster of about 500 nodes for some days, and keeps its history in a file store. It prints the simulator's bill and
 * what the stores would charge for. The arguments are a folder and the number of days.
 */
public final class HistoryBenchmark {
    private static final String CONFIGURATION = """
            nodeGroups:
            - {name: general, min: 0, max: 900, nodeSelector: {pool: general}, hourlyPrice: 0.384, template: {allocatable: {cpu: 7910m, memory: 29Gi, pods: "58"}}}
            - {name: compute, min: 0, max: 900, nodeSelector: {pool: compute}, hourlyPrice: 0.340, template: {allocatable: {cpu: 7910m, memory: 14Gi, pods: "58"}}}
            - {name: memory, min: 0, max: 900, nodeSelector: {pool: memory}, hourlyPrice: 0.504, template: {allocatable: {cpu: 7910m, memory: 60Gi, pods: "58"}}}
            """;
    private static final int SERVICES = 300;
    private static final int DAY = 86_400;
    private static final int SECONDS_BETWEEN_RESIZES = 900;

    /** Counts what DynamoDB and OCI NoSQL bill: each started KB of each write. */
    private static final class BilledStore implements HistoryStore {
        final HistoryStore store;
        long writes;
        long kilobytes;

        BilledStore(HistoryStore store) {
            this.store = store;
        }

        @Override
        public Optional<DocumentStore.Document> read(PageId page, Deadline deadline) {
            return store.read(page, deadline);
        }

        @Override
        public Optional<String> replace(
                PageId page, String expected, byte[] bytes, Duration retention, Deadline deadline) {
            writes++;
            // The key, the version and the expiry take about 100 bytes.
            kilobytes += (bytes.length + 100) / 1024 + 1;
            return store.replace(page, expected, bytes, retention, deadline);
        }
    }

    private HistoryBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        Path config = Files.writeString(folder.resolve("config.yaml"), CONFIGURATION);
        BilledStore store = new BilledStore(new FileDocumentStore(folder.resolve("state")).history());
        ReplayResult result = new Replay(Duration.ZERO, Duration.ofSeconds(105))
                .run(
                        Configuration.read(config),
                        load(Integer.parseInt(arguments[1]) * DAY),
                        done -> {},
                        new HistoryWriter(store));
        System.out.printf(
                Locale.ROOT,
                "bill %.2f, mean nodes %.0f, launches %d, evictions %d, writes %d, KB written %d%n",
                result.cost(),
                result.minutes().stream()
                        .mapToDouble(ReplayResult.Minute::nodes)
                        .average()
                        .orElseThrow(),
                result.nodes().size(),
                result.evictions(),
                store.writes,
                store.kilobytes);
    }

    /** Services that follow the day, each resized every quarter of an hour, and a job about every two minutes. */
    private static Trace load(int seconds) {
        Random random = new Random(1);
        List<Trace.Row> rows =
                new ArrayList<>(List.of(new Trace.Row("agent", Trace.Kind.DAEMON, 0, seconds, size(100, 1))));
        for (int service = 0; service < SERVICES; service++) {
            Trace.Size size = size(500 * (1 + random.nextInt(5)), 1 + random.nextInt(6));
            int usual = 2 + random.nextInt(11);
            Deque<Integer> starts = new ArrayDeque<>();
            for (int second = random.nextInt(SECONDS_BETWEEN_RESIZES);
                    !starts.isEmpty() || second < seconds;
                    second += SECONDS_BETWEEN_RESIZES) {
                long wanted = second >= seconds
                        ? 0
                        : Math.round(usual
                                * (1 + 0.3 * Math.sin(2 * Math.PI * second / DAY) + 0.04 * random.nextGaussian()));
                while (starts.size() < wanted) {
                    starts.push(second);
                }
                while (starts.size() > wanted) {
                    rows.add(new Trace.Row(
                            "service" + service, Trace.Kind.SERVICE, starts.pop(), Math.min(second, seconds), size));
                }
            }
        }
        for (int second = 0; second < seconds; second += 1 + random.nextInt(240)) {
            rows.add(new Trace.Row(
                    "job" + random.nextInt(40),
                    Trace.Kind.JOB,
                    second,
                    Math.min(seconds, second + 300 + random.nextInt(3600)),
                    size(1000 * (1 + random.nextInt(4)), 4)));
        }
        return new Trace(rows);
    }

    private static Trace.Size size(int millicores, long gibibytes) {
        return new Trace.Size(millicores, gibibytes << 30, 0);
    }
}
