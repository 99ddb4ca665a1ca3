package dev.outrigger.function.oci;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fnproject.fn.api.OutputEvent;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.oci.OciSession;
import dev.outrigger.runtime.function.Metric;
import dev.outrigger.testbed.FakeCollector;
import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.oci.FakeOci;
import dev.outrigger.testbed.oci.OciReply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The function's behaviour before it connects to a cluster. */
class HandlerTest {
    @AutoClose
    private final FakeOci oci = new FakeOci();

    private DeployedFunction function;

    @BeforeEach
    void deploy(@TempDir Path folder) throws IOException {
        function = new DeployedFunction(oci, folder).asInTheImage();
        function.configure("nodes: 0:1:" + oci.tenancy().addPool("general").id());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"dryrun": true}                       | unknown key dryrun
            {"dryRun": true                        | not valid JSON
            {"alarmMetaData": [], "dryRun": true}  | unknown key alarmMetaData
            {"eventType": "x", "dryRun": true}     | unknown key eventType
            """)
    void anInvalidPayloadRunsNothing(String payload, String message) {
        assertThat(error(payload)).contains(message);
        assertThat(oci.permissionsUsed()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "OUTRIGGER_TABLE, '', has no OUTRIGGER_TABLE",
        "OUTRIGGER_CLUSTER, prod, 'OUTRIGGER_CLUSTER: ''prod'' is not a cluster OCID'",
        "OUTRIGGER_CADENCE, fast, 'is not one of [adaptive, continuous, minute]'",
        "OUTRIGGER_MODE, on, neither act nor observe",
        "OUTRIGGER_BUCKET, other, to read objects in compartment"
    })
    void reportsAnErrorInTheFunctionConfiguration(String key, String value, String message) {
        function.environment.put(key, value);

        assertThat(error("")).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nodes: 0:1:general                                                           | 'general' is not a nodepool OCID
            nodeGroupAutoDiscovery: compartmentId:x                                      | 'x' is not a compartment OCID
            {nodes: '0:1:ocid1.nodepool.oc1.iad.a', clusterName: ocid1.cluster.oc1.iad.b} | not the stack's cluster
            {nodes: '0:1:ocid1.nodepool.oc1.iad.a', scanIntervall: 10s}                  | scanIntervall
            """)
    void anInvalidSettingIsReportedLoggedAndCounted(String yaml, String message) {
        function.configure(yaml);

        assertThat(error(function.heartbeat())).contains(message);
        assertThat(function.log().lines().map(Json::parse))
                .isNotEmpty()
                .allMatch(line -> line.path("level").asText().equals("ERROR"));
        assertThat(oci.tenancy().metrics())
                .extracting(
                        metric -> metric.path("name").asText(),
                        metric -> metric.at("/datapoints/0/value").asInt())
                .containsExactly(tuple("ScanSucceeded", 0), tuple("BadConfiguration", 1));
    }

    @Test
    void validatesAConfigurationForTheStackWithNoCallToOci() {
        assertThat(function.invoke("{\"validate\": \"nodes: 0:1:ocid1.nodepool.oc1.iad.a\"}"))
                .hasToString("{\"valid\":true}");
        assertThat(error("{\"validate\": \"nodes: 0:1:general\\nscaleDownEnable: false\"}"))
                .contains("configuration:1: nodes: 'general'", "configuration:2: scaleDownEnable: unknown key");
        assertThat(oci.permissionsUsed()).isEmpty();
    }

    @Test
    void aMalformedEventIsLoggedAndNotDeliveredAgain() {
        JsonNode reply = function.invoke(function.preemption("ocid1.volume.oc1.iad.a"));

        assertThat(reply.path("ignored").asText()).contains("resourceId is not an instance's OCID");
        assertThat(function.statuses).containsExactly(OutputEvent.Status.Success);
        assertThat(function.log()).contains("eventIgnored");
        assertThat(oci.permissionsUsed()).isEmpty();
    }

    @Test
    void onlyAnEventsFailureFailsTheInvocation() {
        oci.deny("use clusters");

        function.invoke(function.preemption("ocid1.instance.oc1.iad.a"));
        function.invoke(function.heartbeat());

        assertThat(function.statuses).containsExactly(OutputEvent.Status.FunctionError, OutputEvent.Status.Success);
    }

    @Test
    void refusesAHugeConfiguration() {
        function.configure("#".repeat((1 << 20) + 1));

        assertThat(error("")).contains("limit of 1 MiB");
    }

    @Test
    void aMissingClusterPermissionNamesThePolicy() {
        oci.deny("use clusters");

        assertThat(error("")).contains("to use clusters in compartment");
    }

    @Test
    void repliesBeforeThePlatformTimeoutWhenOciHangs() {
        oci.failOnce("GetObject", OciReply.NO_RESPONSE);
        function.timingOutAfter(Duration.ofSeconds(3));

        assertThat(error("")).containsAnyOf("timed out", "no time was left");
    }

    @Test
    void aClusterTokenIsReusedAndRenewedBeforeItExpires(@TempDir Path folder) {
        OciSession session = OciSession.ofResourcePrincipal(oci.resourcePrincipal(folder));
        ClusterToken tokens = new ClusterToken(session, FakeOci.CLUSTER, function.clock);
        String first = tokens.get();

        function.clock.advance(Duration.ofSeconds(179));
        assertThat(tokens.get()).isSameAs(first);
        function.clock.advance(Duration.ofSeconds(1));
        assertThat(tokens.get()).isNotSameAs(first);
    }

    @Test
    void metricsGoToTheIngestionHost() {
        function.environment.remove("OCI_CLI_ENDPOINT");

        assertThat(MonitoringSink.ingestionClient(OciSession.ofResourcePrincipal(function.environment))
                        .getEndpoint())
                .isEqualTo("https://telemetry-ingestion.us-ashburn-1.oraclecloud.com");
    }

    @Test
    void manyPoolsMetricsArePostedInBatches() {
        List<Metric.Value> values = IntStream.range(0, 101)
                .mapToObj(pool -> new Metric.Value(Metric.GROUP_MAX, 5, "pool" + pool))
                .toList();

        new MonitoringSink(OciSession.ofResourcePrincipal(function.environment), Deployment.of(function.environment))
                .emit(values, Deadline.after(Duration.ofMinutes(1)));

        assertThat(oci.tenancy().metrics())
                .map(metric -> metric.at("/dimensions/nodeGroup").asText())
                .hasSize(101)
                .doesNotHaveDuplicates();
    }

    @Test
    void hasNoAwsSdkAndTheImageUsesTheTestedFdkVersion() throws IOException {
        assertThat(System.getProperty("java.class.path"))
                .doesNotContain("awssdk", "amazonaws")
                .contains("runtime-"
                        + Stack.find("^FROM .*:jre17-(.*)", Files.readString(Path.of("Dockerfile")))
                                .get(0) + ".jar");
    }

    private String error(String payload) {
        return function.invoke(payload).path("errorMessage").asText();
    }

    @Test
    void aFailureReachesTheCollectorWithTheHeadersFromTheVault() throws IOException {
        try (FakeCollector collector = new FakeCollector()) {
            oci.tenancy().putSecret("ocid1.vaultsecret.oc1.iad.a", "Authorization=Bearer hunter2");
            function.environment.put("OUTRIGGER_OTLP_HEADERS_SECRET", "ocid1.vaultsecret.oc1.iad.a");
            function.configure("{nodes: '0:1:ocid1.nodepool.oc1.iad.a', otlpEndpoint: '" + collector.endpoint() + "'}");

            assertThat(error("")).isNotEmpty();

            assertThat(Poll.until("the metrics arrive", collector::requests, requests -> !requests.isEmpty()))
                    .singleElement()
                    .satisfies(request -> {
                        assertThat(request.headers().getFirst("Authorization")).isEqualTo("Bearer hunter2");
                        assertThat(request.body()).contains("outrigger_scan_succeeded", FakeOci.CLUSTER);
                    });
        }
    }
}
