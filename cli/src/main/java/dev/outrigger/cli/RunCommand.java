package dev.outrigger.cli;

import dev.outrigger.cli.loop.FileSetup;
import dev.outrigger.cli.loop.ScanLoop;
import dev.outrigger.cli.loop.StatusServer;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.runtime.Validator;
import dev.outrigger.runtime.Wiring;
import dev.outrigger.runtime.function.ClusterFunction;
import dev.outrigger.runtime.function.Host;
import dev.outrigger.runtime.function.Log;
import dev.outrigger.runtime.metrics.Measurements;
import dev.outrigger.runtime.metrics.OtlpExporter;
import dev.outrigger.runtime.metrics.PrometheusPage;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = {
            "Scans in a loop, as a function would, and serves /metrics and /healthz.",
            "It may add nodes, evict pods and terminate instances. It logs JSON lines, and stops on SIGTERM or Ctrl-C."
        },
        footer = "  outrigger run --kubeconfig cluster.kubeconfig --config outrigger.yaml --state outrigger.state")
final class RunCommand extends Subcommand {
    private static final Pattern ADDRESS = Pattern.compile("(.*):([0-9]{1,5})");
    private static final int LAST_PORT = 65_535;

    /** Within the 30 seconds that Kubernetes gives a pod by default. */
    private static final Duration LONGEST_STOP = Duration.ofSeconds(25);

    @Mixin
    ClusterFlags cluster = new ClusterFlags();

    @Option(
            names = "--config",
            paramLabel = "FILE",
            required = true,
            description = "The configuration, which each full scan reads again.")
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    Path config;

    @Option(
            names = "--state",
            paramLabel = "FILE",
            required = true,
            description = "The state store: a file, created when absent, or " + StoreAddress.CLOUD_FORMS + ".")
    String state = "";

    @Option(names = "--observe-only", description = "Only logs and records what it would do.")
    boolean observeOnly;

    @Option(
            names = "--listen",
            paramLabel = "ADDRESS",
            description = "HOST:PORT, or :PORT for every interface. Default: 127.0.0.1:8085.")
    String listen = "127.0.0.1:8085";

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The cluster's name in OTLP metrics. Default: default.")
    String name = "default";

    @Override
    int run(Console console) {
        Clock clock = Clock.systemUTC();
        FileSetup setup = new FileSetup(
                config,
                observeOnly ? Mode.OBSERVE : Mode.ACT,
                new Validator(ProviderName.STATIC, "", Providers::rules));
        Settings settings = setup.read(Deadline.after(Planner.DEADLINE)).settings();
        // A mistake in the flags ends the command. Once it runs, it outlasts any failure.
        cluster.connect().close();
        DocumentStore store = StoreAddress.parse(state).open(settings);
        Log log = Log.jsonLines(
                line -> {
                    console.out().append(line).append('\n').flush();
                },
                clock);
        PrometheusPage page = new PrometheusPage();
        OtlpExporter otlp = new OtlpExporter(
                name, deadline -> Objects.requireNonNullElse(System.getenv("OTEL_EXPORTER_OTLP_HEADERS"), ""), clock);
        Measurements.Exporter both = (measurements, inForce, deadline) -> {
            page.export(measurements, inForce, deadline);
            otlp.export(measurements, inForce, deadline);
        };
        try (Wiring wiring = Providers.wiring(cluster::connect, progress -> {})) {
            ScanLoop loop = new ScanLoop(
                    new ClusterFunction(new Host(setup, wiring, store, log, (values, deadline) -> {}, both, clock)),
                    settings.get(GeneralOptions.SCAN_INTERVAL),
                    clock);
            try (StatusServer server = new StatusServer(address(), page, loop::problem)) {
                log.write(
                        Log.Level.INFO,
                        "scanning, and serving /metrics and /healthz",
                        Map.of("event", "started", "port", server.port()));
                runUntilSignalled(loop, log);
            }
        }
        return DONE;
    }

    /** The JVM would exit with 143 after its shutdown hooks, which a service manager takes for a failure. */
    private static void runUntilSignalled(ScanLoop loop, Log log) {
        CountDownLatch ended = new CountDownLatch(1);
        Thread hook = new Thread(() -> {
            loop.stop();
            try {
                Runtime.getRuntime()
                        .halt(ended.await(LONGEST_STOP.toSeconds(), TimeUnit.SECONDS) ? DONE : Main.OTHER_FAILURE);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
            }
        });
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            loop.run();
            log.write(Log.Level.INFO, "stopped", Map.of("event", "stopped"));
            ended.countDown();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        } finally {
            if (ended.getCount() > 0) {
                Runtime.getRuntime().removeShutdownHook(hook);
            }
        }
    }

    private InetSocketAddress address() {
        Matcher parts = ADDRESS.matcher(listen);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > LAST_PORT) {
            throw new BadInputException("--listen '" + listen + "' is not HOST:PORT or :PORT");
        }
        int port = Integer.parseInt(parts.group(2));
        return parts.group(1).isEmpty() ? new InetSocketAddress(port) : new InetSocketAddress(parts.group(1), port);
    }
}
