package dev.outrigger.runtime.function;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.runtime.SampleScan;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TelemetryTest {
    private static final Reason OTHER_AUTOSCALER =
            ReasonCode.OTHER_AUTOSCALER_RUNNING.about("kube-system/cluster-autoscaler", "it has 1 replica");

    private final List<Object> events = new ArrayList<>();
    private final ScanLog log = new ScanLog((level, message, fields) -> events.add(fields.get("event")));

    @Test
    void aScanGivesTheValuesThatAlarmsWatch() {
        ScanResult.Completed scan =
                SampleScan.of(Mode.ACT, OTHER_AUTOSCALER, ReasonCode.GROUP_UNREADABLE.about("batch", "throttled"));

        assertThat(metrics(scan, Settings.DEFAULTS))
                .filteredOn(text -> !text.startsWith("Memory="))
                .containsExactly(
                        "ScanSucceeded=1",
                        "Halted=1",
                        "BadConfiguration=0",
                        "FailingGroups=2",
                        "PendingPods=1",
                        "LongestPending=90",
                        "Nodes=2",
                        "UnneededNodes=1",
                        "BlockedNodes=1",
                        "DueNodes=0",
                        "Actions=2",
                        "Failures=0",
                        "ScanTime=250");
    }

    @Test
    void groupsHaveMetricsOnlyWhenAsked() {
        Settings perGroup = Settings.DEFAULTS.with(GeneralOptions.EMIT_PER_NODEGROUP_METRICS, true);

        assertThat(metrics(SampleScan.of(Mode.ACT), perGroup))
                .contains("Halted=0")
                .endsWith(
                        "GroupMin=1@general",
                        "GroupMax=10@general",
                        "GroupTarget=3@general",
                        "GroupFailures=2@general");
    }

    @Test
    void anObserverLogsWhatItWouldDoAndANoticeOnlyOnce() {
        log.completed(SampleScan.of(Mode.OBSERVE, OTHER_AUTOSCALER), Settings.DEFAULTS, List.of());
        log.completed(SampleScan.of(Mode.ACT, OTHER_AUTOSCALER), Settings.DEFAULTS, List.of());

        assertThat(events).containsExactly("notice", "wouldResize", "wouldRemove", "scan", "grew", "scan");
    }

    @ParameterizedTest
    @CsvSource({"0, grew scan", "1, quiet grew scan", "4, quiet grew nodeStays scan"})
    void verbosityAddsQuietTicksAndThenEveryReason(int verbosity, String expected) {
        Settings settings = Settings.DEFAULTS.with(GeneralOptions.VERBOSITY, verbosity);

        log.quietTick(settings);
        log.completed(SampleScan.of(Mode.ACT), settings, List.of());

        assertThat(events).isEqualTo(List.of(expected.split(" ", -1)));
    }

    @Test
    void aLogLineIsOneJsonObjectWhateverItsText() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Log lines = Log.jsonLines(
                new PrintStream(out, true, StandardCharsets.UTF_8)::println,
                Clock.fixed(Instant.EPOCH, ZoneOffset.UTC));

        lines.write(Log.Level.WARN, "two\n\"lines\"", Map.of("count", 2));

        assertThat(out.toString(StandardCharsets.UTF_8)).isEqualTo("""
                {"timestamp":"1970-01-01T00:00:00Z","level":"WARN","message":"two\\n\\"lines\\"","count":2}
                """);
    }

    private static List<String> metrics(ScanResult.Completed scan, Settings settings) {
        return ScanMetrics.of(scan.report(), scan.mode(), settings, Duration.ofMillis(250)).stream()
                .map(value -> value.metric().label() + "=" + value.amount()
                        + (value.group() == null ? "" : "@" + value.group()))
                .toList();
    }
}
