package dev.outrigger.cli.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderRules;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.runtime.Connector;
import dev.outrigger.runtime.Validator;
import dev.outrigger.runtime.function.ClusterFunction;
import dev.outrigger.runtime.function.Host;
import dev.outrigger.runtime.metrics.Instrument;
import dev.outrigger.runtime.metrics.Measurements;
import dev.outrigger.runtime.metrics.PrometheusPage;
import dev.outrigger.simulator.time.Timeline;
import dev.outrigger.store.file.FileDocumentStore;
import dev.outrigger.testbed.Loopback;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScanLoopTest {
    private final Timeline time = new Timeline();

    @TempDir
    Path folder;

    @Test
    void theHealthCheckFailsOnceScansHaveFailedForFiveMinutes() throws Exception {
        FileSetup setup = new FileSetup(
                Files.writeString(folder.resolve("config.yaml"), "{}"),
                Mode.OBSERVE,
                new Validator(ProviderName.STATIC, "", ProviderRules.NONE));
        PrometheusPage page = new PrometheusPage();
        Connector unreachable = (settings, deadline) -> {
            throw new ServiceException("the API server does not answer");
        };
        ScanLoop loop = new ScanLoop(
                new ClusterFunction(new Host(
                        setup,
                        unreachable,
                        new FileDocumentStore(folder.resolve("state")),
                        (level, message, fields) -> {},
                        (values, deadline) -> {},
                        page,
                        time.clock())),
                Duration.ofSeconds(10),
                time.clock());
        loop.stop();
        loop.run();

        try (StatusServer server =
                new StatusServer(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), page, loop::problem)) {
            assertThat(get(server, "/metrics")).contains("outrigger_scan_succeeded 0\n");
            assertThat(get(server, "/healthz")).isEqualTo("200 ok\n");
            time.pass(Duration.ofMinutes(6));
            assertThat(get(server, "/healthz")).startsWith("503 no scan has succeeded since");
        }
    }

    @Test
    void aGroupsNameStaysOneLabel() {
        PrometheusPage page = new PrometheusPage();
        page.export(
                new Measurements(
                        time.now(), time.now(), List.of(Instrument.HOURLY_COST.of("node_group", "a\"} 1\nb\\", 0.5))),
                Settings.DEFAULTS,
                () -> Duration.ZERO);

        assertThat(page.text()).endsWith("outrigger_hourly_cost{node_group=\"a\\\"} 1\\nb\\\\\"} 0.5\n");
    }

    private static String get(StatusServer server, String path) throws IOException, InterruptedException {
        HttpResponse<String> response = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + server.port() + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        return response.statusCode() + " " + response.body();
    }
}
