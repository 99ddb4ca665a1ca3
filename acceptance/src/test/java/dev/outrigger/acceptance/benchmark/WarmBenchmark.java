package dev.outrigger.acceptance.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.OperatingSystemMXBean;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.kubernetes.ApiConnection;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.Setup;
import dev.outrigger.runtime.Wiring;
import dev.outrigger.runtime.function.ClusterFunction;
import dev.outrigger.runtime.function.Host;
import dev.outrigger.runtime.function.Log;
import dev.outrigger.runtime.function.SetupSource;
import dev.outrigger.runtime.metrics.Measurements;
import dev.outrigger.store.file.FileDocumentStore;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The CPU that a warm, observing function spends on a full scan and on a quiet tick, compiler and collector included.
 * {@code benchmark/run.py} gives it a kubeconfig, a configuration and a state file. It changes labels of pods.
 */
public final class WarmBenchmark {
    private static final int SCANS = 5;
    private static final int TICKS = 50;
    private static final int PODS_CHANGED_BETWEEN_SCANS = 50;

    private final ApiConnection connection;
    private final ClusterFunction function;
    private Instant now = Instant.now();

    private WarmBenchmark(Path kubeconfig, String configuration, Path state) {
        InstantSource time = () -> now;
        Clock clock = time.withZone(ZoneOffset.UTC);
        connection = ApiConnection.fromKubeconfig(kubeconfig, null);
        function = new ClusterFunction(new Host(
                new SetupSource() {
                    @Override
                    public String readEntry(Deadline deadline) {
                        return "observe";
                    }

                    @Override
                    public Mode follow(String entry) {
                        return Setup.parseMode(entry);
                    }

                    @Override
                    public String readConfiguration(Deadline deadline) {
                        return configuration;
                    }

                    @Override
                    public Settings parse(String text, Mode mode) {
                        return Configuration.parse("stored", text);
                    }
                },
                new Wiring(Map.of(), deadline -> connection),
                new FileDocumentStore(state),
                Log.jsonLines(line -> {}, clock),
                (values, deadline) -> {},
                Measurements.Exporter.NONE,
                clock));
    }

    public static void main(String[] arguments) throws IOException {
        Path state = Path.of(arguments[2]);
        WarmBenchmark benchmark =
                new WarmBenchmark(Path.of(arguments[0]), Files.readString(Path.of(arguments[1])), state);
        benchmark.tick(true);
        double[] scans = IntStream.range(0, SCANS)
                .mapToDouble(benchmark::scanAfterChanges)
                .sorted()
                .toArray();
        benchmark.quietTicks();
        System.out.println(JsonNodeFactory.instance
                .objectNode()
                .put("warmScan", scans[SCANS / 2])
                .put("quietTick", benchmark.quietTicks() * 1000 / TICKS)
                .put("stateSize", Files.size(state) / 1000.0));
    }

    private double scanAfterChanges(int round) {
        ObjectNode patch = JsonNodeFactory.instance.objectNode();
        patch.putObject("metadata").putObject("labels").put("round", Integer.toString(round));
        String pods = "/api/v1/namespaces/team-20/pods";
        for (JsonNode pod : connection
                .get(pods + "?limit=" + PODS_CHANGED_BETWEEN_SCANS, deadline())
                .orElseThrow()
                .path("items")) {
            Outcome outcome = connection.change(
                    "PATCH", pods + "/" + pod.at("/metadata/name").asText(), patch, deadline());
            if (!outcome.equals(Outcome.ACCEPTED)) {
                throw new IllegalStateException(outcome.message());
            }
        }
        now = now.plusSeconds(60);
        return cpuSeconds(() -> tick(true));
    }

    private double quietTicks() {
        return cpuSeconds(() -> IntStream.range(0, TICKS).forEach(unused -> tick(false)));
    }

    private void tick(boolean shouldScan) {
        if (function.tick("benchmark", deadline()).scanned() != shouldScan) {
            throw new IllegalStateException(shouldScan ? "a due tick did not scan" : "a quiet tick scanned");
        }
    }

    private static Deadline deadline() {
        return Deadline.after(Duration.ofMinutes(10));
    }

    private static double cpuSeconds(Runnable work) {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        long before = system.getProcessCpuTime();
        work.run();
        return (system.getProcessCpuTime() - before) / 1e9;
    }
}
