package dev.outrigger.acceptance.machineapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.acceptance.CommandLine;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.store.file.FileDocumentStore;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Loopback;
import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.cluster.ControlPlane;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.Workload;
import dev.outrigger.testbed.machineapi.MachineApi;
import dev.outrigger.testbed.machineapi.Release;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code outrigger run} against a real API server with Cluster API's objects, watched by a real Prometheus. */
class RunLoopTest {
    private static final Path MONITORING = Programs.projectRoot().resolve("infra/monitoring");
    private static final String CONFIGURATION =
            "{provider: clusterapi, nodeGroupAutoDiscovery: 'clusterapi:namespace=clusters', scanInterval: 1s, v: 1%s}";

    private final HttpClient http = HttpClient.newHttpClient();
    private final int port = Loopback.freePort();
    private final int prometheusPort = Loopback.freePort();

    @TempDir
    Path folder;

    @Test
    void scalesServesItsMetricsFollowsItsFileSharesTheLeaseAndStopsCleanly() throws Exception {
        ControlPlane plane =
                ControlPlane.of(KubernetesVersion.NEWEST).withWorkloads().shared();
        MachineApi api = MachineApi.install(plane.admin(), Release.CLUSTER_API_1_14, "clusters");
        api.grantShippedRoles();
        plane.admin().apply(Programs.projectRoot().resolve("infra/rbac.yaml"));
        api.createGroup("MachineDeployment", "workers", 0);
        api.setBounds("MachineDeployment", "workers", 0, 5);
        api.describeNodes("MachineDeployment", "workers");
        Files.writeString(folder.resolve("kubeconfig"), plane.kubeconfig(plane.server(), plane.outriggerToken()));
        configure("");

        try (ChildProcess loop = run(folder, port).awaitPort(port);
                ChildProcess prometheus = prometheus()) {
            try (ChildProcess second = run(Files.createDirectory(folder.resolve("second")), 0)) {
                plane.admin().create(Workload.named("web").requests("3", "1Gi").deployment(2));
                Poll.until("the group grows", () -> api.replicas("MachineDeployment", "workers") == 2);
                Poll.until("both have ticked", () -> hasTicked(folder) && hasTicked(folder.resolve("second")));
                assertThat(second.stop()).as(second::output).isZero();
            }
            causeAScan(plane, "first");
            Poll.until(
                    "Prometheus has the scale-up, once",
                    () -> query("cluster_autoscaler_scaled_up_nodes_total").equals(List.of("2")));
            assertThat(api.replicas("MachineDeployment", "workers")).isEqualTo(2);
            assertThat(get(port, "/healthz").statusCode()).isEqualTo(200);
            assertThat(query("cluster_autoscaler_nodes_count{state='unregistered'}"))
                    .containsExactly("2");
            everyQueryOfTheDashboardRunsOnMetricsThatExist();
            assertThat(alertsIn(Duration.ZERO)).isEmpty();

            configure(", pasued: true");
            causeAScan(plane, "second");
            Poll.until(
                    "the wrong edit pauses, and shows",
                    () -> query("outrigger_halted + outrigger_bad_configuration")
                            .equals(List.of("2")));
            Poll.until(
                    "its alerts are pending",
                    () -> query("ALERTS{alertname=~'OutriggerHalted|OutriggerBadConfiguration'}")
                                    .size()
                            == 2);

            assertThat(loop.stop()).as(loop::output).isZero();
            assertThat(prometheus.isAlive()).isTrue();
            assertThat(alertsIn(Duration.ofMinutes(10))).isEmpty();
            assertThat(alertsIn(Duration.ofMinutes(20))).containsExactly("OutriggerNoScan", "OutriggerSilent");
        }
        assertThat(log(folder)
                        .lines()
                        .map(Json::parse)
                        .map(line -> line.path("event").asText()))
                .startsWith("started")
                .endsWith("stopped");
        assertThat(new JsonStateStore(new FileDocumentStore(folder.resolve("state")))
                        .load(Deadline.after(Duration.ofMinutes(1)))
                        .state()
                        .lease())
                .isNull();
    }

    /** Evaluates the rules that Prometheus has loaded as of a later time, with no regard to their {@code for}. */
    private List<String> alertsIn(Duration wait) {
        Instant later = Instant.now().plus(wait);
        return Json.parse(get(prometheusPort, "/api/v1/rules").body())
                .at("/data/groups/0/rules")
                .valueStream()
                .filter(rule -> !ask(rule.get("query").asText(), later)
                        .at("/data/result")
                        .isEmpty())
                .map(rule -> rule.get("name").asText())
                .toList();
    }

    private void everyQueryOfTheDashboardRunsOnMetricsThatExist() throws IOException {
        String dashboard = Files.readString(MONITORING.resolve("grafana-dashboard.json"));
        assertThat(Json.parse(dashboard).findValuesAsText("expr"))
                .hasSizeGreaterThan(10)
                .allSatisfy(expression -> assertThat(ask(expression.replace("$cluster", ".*"), Instant.now())
                                .path("status")
                                .asText())
                        .as(expression)
                        .isEqualTo("success"));
        assertThat(Pattern.compile("(outrigger|cluster_autoscaler)_\\w+")
                        .matcher(dashboard + Files.readString(MONITORING.resolve("alerts.yaml")))
                        .results()
                        .map(match -> match.group())
                        .distinct())
                .allSatisfy(metric -> assertThat(query(metric)).as(metric).isNotEmpty());
    }

    private void configure(String more) throws IOException {
        Files.writeString(folder.resolve("config.yaml"), CONFIGURATION.replace("%s", more));
    }

    private ChildProcess run(Path own, int listen) {
        return ChildProcess.start(CommandLine.in(
                own,
                List.of(
                        "run",
                        "--kubeconfig=" + folder.resolve("kubeconfig"),
                        "--config=" + folder.resolve("config.yaml"),
                        "--state=" + folder.resolve("state"),
                        "--listen=" + Loopback.HOST + ":" + listen)));
    }

    private ChildProcess prometheus() throws IOException {
        Path config = Files.writeString(folder.resolve("prometheus.yml"), """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: ['%s']
                scrape_configs: [{job_name: outrigger, static_configs: [{targets: ['%s:%d']}]}]
                """.formatted(
                        MONITORING.resolve("alerts.yaml"), Loopback.HOST, port));
        return ChildProcess.start(
                        Programs.installed("prometheus", "prometheus"),
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + folder.resolve("tsdb"),
                        "--web.listen-address=" + Loopback.HOST + ":" + prometheusPort)
                .awaitPort(prometheusPort)
                .await(
                        "Prometheus is ready",
                        () -> get(prometheusPort, "/-/ready").statusCode() == 200);
    }

    /** A new pending pod does, and no group grows for this one. Otherwise the next scan may be a minute away. */
    private static void causeAScan(ControlPlane plane, String name) {
        plane.admin().create(Workload.named(name).requests("999", "1Gi"));
    }

    /** Whichever process ticks first takes the lease, so the other may never scan. */
    private static boolean hasTicked(Path own) {
        return Stream.of("\"scan\"", "\"quiet\"", "\"yielded\"").anyMatch(log(own)::contains);
    }

    private static String log(Path own) {
        try {
            return Files.readString(CommandLine.output(own));
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    private List<String> query(String expression) {
        return ask(expression, Instant.now())
                .at("/data/result")
                .valueStream()
                .map(series -> series.at("/value/1").asText())
                .toList();
    }

    private JsonNode ask(String expression, Instant time) {
        return Json.parse(get(
                        prometheusPort,
                        "/api/v1/query?time=" + time + "&query="
                                + URLEncoder.encode(expression, StandardCharsets.UTF_8))
                .body());
    }

    private HttpResponse<String> get(int at, String path) {
        return http.sendAsync(
                        HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + at + path))
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
