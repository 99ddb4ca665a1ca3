package dev.outrigger.runtime.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.util.JsonFormat;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.metrics.Instrument;
import dev.outrigger.runtime.metrics.OtlpExporter;
import dev.outrigger.testbed.FakeCollector;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.metrics.v1.HistogramDataPoint;
import io.opentelemetry.proto.metrics.v1.NumberDataPoint;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OtlpTest extends SimulatedFunction {
    @AutoClose
    private FakeCollector collector;

    private String secret = "";

    @BeforeEach
    void connect() throws IOException {
        collector = new FakeCollector();
        configuration = "otlpEndpoint: " + collector.endpoint();
        exporter = new OtlpExporter("prod", deadline -> secret, world.timeline().clock());
    }

    @Test
    void countersGoOnAcrossColdStartsAndParseAsOpenTelemetrysOwnMessages() throws IOException {
        general.priced(0.5);
        givenANodeToDrain();
        run(15);
        Instant burst = world.timeline().clock().instant();
        givenPodsThatNeedTwoMoreNodes();
        run(5);

        Map<String, io.opentelemetry.proto.metrics.v1.Metric> sent = lastExport();
        assertThat(values(sent, Instrument.SCALED_UP)).containsExactly("cluster=prod 4.0");
        assertThat(values(sent, Instrument.SCALED_DOWN))
                .containsExactly(
                        "cluster=prod reason=empty 0.0",
                        "cluster=prod reason=underutilized 1.0",
                        "cluster=prod reason=unready 0.0");
        assertThat(values(sent, Instrument.EVICTED_PODS)).containsExactly("cluster=prod eviction_result=succeeded 1.0");
        assertThat(values(sent, Instrument.HOURLY_COST)).containsExactly("cluster=prod node_group=general 2.5");
        HistogramDataPoint waits =
                sent.get(Instrument.TIME_TO_SCHEDULE.label()).getHistogram().getDataPoints(0);
        assertThat(waits.getCount()).isEqualTo(4);
        double untilReady = world.cluster().nodes().stream()
                .mapToLong(node ->
                        Duration.between(burst, node.view().readinessSince()).toSeconds())
                .filter(seconds -> seconds > 0)
                .sum();
        assertThat(waits.getSum())
                .as("each pod is created within two seconds")
                .isBetween(untilReady - 4 * 2, untilReady);
        assertThat(waits.getBucketCountsCount()).isEqualTo(waits.getExplicitBoundsCount() + 1);
    }

    @Test
    void driftedNodesAreCounted() throws IOException {
        general.upgrade();
        scan();

        assertThat(values(lastExport(), Instrument.DUE_NODES)).contains("cause=drifted cluster=prod 2.0");
    }

    @ParameterizedTest
    @CsvSource({"'', /v1/metrics", "/, /v1/metrics", "/otlp, /otlp/v1/metrics", "/v1/metrics, /v1/metrics"})
    void theAddressMayHaveAPath(String given, String expected) {
        configuration += given;
        scan();

        assertThat(collector.requests()).extracting(FakeCollector.Request::path).containsExactly(expected);
    }

    @Test
    void headersComeFromTheSecretWhichIsReadAgainOnceItIsRefused() {
        secret = "Authorization=Basic%20b2xk+w==, X-Scope-OrgID=shop\n";
        collector.answer(401);
        scan();
        secret = "Authorization=Bearer new";
        world.pass(Duration.ofMinutes(1));
        scan();

        assertThat(collector.requests())
                .extracting(request -> request.headers().getFirst("Authorization"))
                .containsExactly("Basic b2xk+w==", "Bearer new");
        assertThat(collector.requests().get(0).headers().getFirst("X-Scope-OrgID"))
                .isEqualTo("shop");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "hunter2",
                "Authorization: hunter2",
                "a=hunter2\r\nb: c",
                "a=hunter2%zz",
                "{\"key\": \"hunter2=\"}"
            })
    void aMalformedSecretIsNeitherSentNorLogged(String text) {
        secret = text;
        scan();

        assertThat(collector.requests()).isEmpty();
        assertThat(messages)
                .anyMatch(message -> message.contains("name=value"))
                .noneMatch(message -> message.contains("hunter2"));
    }

    @Test
    void aCollectorThatNeverAnswersIsTriedOnceAMinuteAndHoldsUpNoScaleUp() {
        collector.neverAnswer();
        scan();
        givenPodsThatNeedTwoMoreNodes();
        scan();

        assertThat(general.target()).isEqualTo(4);
        assertThat(collector.requests()).hasSize(1);
        assertThat(metrics).containsEntry(Metric.SCAN_SUCCEEDED, 1L);
        assertThat(logged).anyMatch(line -> "metricsFailed".equals(line.get("event")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "collector:4318",
                "grpc://collector",
                "https://user:password@collector",
                "https://collector/?key=1"
            })
    void anAddressThatIsNoneOrHoldsASecretIsRefused(String address) {
        assertThatThrownBy(() -> Configuration.parse("file", "otlpEndpoint: '" + address + "'"))
                .hasMessageContaining("otlpEndpoint")
                .hasMessageNotContaining("password@");
    }

    /** The parser refuses any field that OTLP does not define. */
    private Map<String, io.opentelemetry.proto.metrics.v1.Metric> lastExport() throws IOException {
        ExportMetricsServiceRequest.Builder request = ExportMetricsServiceRequest.newBuilder();
        JsonFormat.parser()
                .merge(collector.requests().get(collector.requests().size() - 1).body(), request);
        return request.getResourceMetrics(0).getScopeMetrics(0).getMetricsList().stream()
                .collect(Collectors.toMap(metric -> metric.getName(), metric -> metric));
    }

    private static List<String> values(
            Map<String, io.opentelemetry.proto.metrics.v1.Metric> sent, Instrument instrument) {
        var metric = sent.get(instrument.label());
        List<NumberDataPoint> points = metric.hasSum()
                ? metric.getSum().getDataPointsList()
                : metric.getGauge().getDataPointsList();
        return points.stream()
                .map(point -> point.getAttributesList().stream()
                                .map(pair ->
                                        pair.getKey() + "=" + pair.getValue().getStringValue() + " ")
                                .collect(Collectors.joining())
                        + point.getAsDouble())
                .toList();
    }
}
