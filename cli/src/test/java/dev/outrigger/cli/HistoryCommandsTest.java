package dev.outrigger.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.cli.replay.TraceFile;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.history.HistoryWriter;
import dev.outrigger.simulator.replay.Replay;
import dev.outrigger.simulator.replay.ReplayResult;
import dev.outrigger.store.file.FileDocumentStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands that read the history, after the example trace has run under the real scan. */
class HistoryCommandsTest {
    private static final Path CONFIG = Example.CONFIG.resolveSibling("groups-consolidated.yaml");
    private static final String GROUP = "=1+1,<img src=x>";

    @TempDir
    static Path folder;

    private static Path config;
    private static Path state;
    private static ReplayResult actual;

    @BeforeAll
    static void record() throws IOException {
        config = Files.writeString(
                folder.resolve("config.yaml"),
                Files.readString(CONFIG).replaceFirst("name: \\S+", "name: '" + GROUP + "'"));
        state = folder.resolve("state");
        actual = new Replay(Duration.ZERO, Duration.ofSeconds(105))
                .run(
                        Configuration.read(config),
                        TraceFile.read(CONFIG.resolveSibling("trace.csv")),
                        done -> {},
                        new HistoryWriter(new FileDocumentStore(state).history()));
    }

    private static Run run(Object... arguments) {
        return Run.of(Stream.concat(Stream.of(arguments), Stream.of("--state", state, "--now", "2026-06-01T20:00:00Z"))
                .toArray());
    }

    private static List<JsonNode> entries(Object... filter) {
        return run(Stream.concat(Stream.of("history", "-o", "json"), Stream.of(filter))
                        .toArray())
                .json()
                .path("entries")
                .valueStream()
                .toList();
    }

    private static JsonNode first(String kind) {
        return entries().stream()
                .filter(entry -> entry.path("kind").asText().equals(kind))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void historyHasEveryLaunchAndEveryRemovalOldestFirst() {
        List<JsonNode> entries = entries();

        assertThat(entries).extracting(entry -> entry.path("time").asText()).isSorted();
        assertThat(entries.stream()
                        .filter(entry -> entry.path("kind").asText().equals("grew"))
                        .mapToInt(entry ->
                                entry.path("to").asInt() - entry.path("from").asInt())
                        .sum())
                .isEqualTo(actual.nodes().stream()
                        .filter(node -> node.orderedAt() > 0)
                        .count());
        assertThat(entries)
                .filteredOn(entry -> entry.path("kind").asText().equals("removed"))
                .allMatch(entry -> entry.hasNonNull("reason") && entry.hasNonNull("node"))
                .hasSize((int) actual.nodes().stream()
                        .filter(node -> node.endedAt() != null)
                        .count());
        assertThat(run("history").prose()).contains("grew", "For: trace/", "Chosen: ", "Not chosen: ", "an hour each");
    }

    @Test
    void historyFiltersByTimeGroupNodeAndWorkload() {
        String node = first("removed").path("node").asText();
        String workload = first("grew").at("/workloads/0/name").asText();

        assertThat(entries("--since", "2026-06-01T10:00:00Z", "--until", "8h"))
                .isNotEmpty()
                .allSatisfy(entry -> assertThat(entry.path("time").asText())
                        .isBetween("2026-06-01T10:00:00Z", "2026-06-01T12:00:00Z"));
        assertThat(entries("--since", "1970-01-01", "--until", "2999-01-01")).isEqualTo(entries());
        assertThat(entries("--group", GROUP))
                .isNotEmpty()
                .allMatch(entry -> entry.path("nodeGroup").asText().equals(GROUP));
        assertThat(entries("--node", node))
                .isNotEmpty()
                .allMatch(entry -> entry.toString().contains(node));
        assertThat(entries("--workload", workload))
                .isNotEmpty()
                .allMatch(entry -> entry.findValuesAsText("name").contains(workload));
    }

    @Test
    void afterThirtyDaysTheEntriesAreOutOfTheUsualPeriod() {
        Run later = Run.of("history", "--state", state, "--now", "2026-07-03T00:00:00Z", "-o", "json");

        assertThat(later.json().path("entries")).isEmpty();
        assertThat(later.err()).contains("No history is stored");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "history --since yesterday | is not a time such as",
                "history --since 2026-02-30 | is not a time such as",
                "cost --since 1h --until 2h | is not before --until",
                "cost --since 2027-01-01 | is not before now",
                "cost -o xml | xml",
                "simulate --config CONFIG --trace t.csv | either --trace or --state",
                "simulate --config CONFIG --since 40d | 31 days at most",
                "simulate --config CONFIG --until 2d | nothing to replay"
            })
    void badInputIsNamed(String arguments, String message) {
        Run run = run(Stream.of(arguments.split(" ", -1))
                .map(word -> word.equals("CONFIG") ? config : word)
                .toArray());

        assertThat(run.code()).isEqualTo(2);
        assertThat(run.err()).contains(message);
    }

    @Test
    void explainAnswersForANodeAndAPodThatAreGone() {
        JsonNode eviction = first("podEvicted");
        String node = eviction.path("node").asText();

        assertThat(run("explain", "node/" + node, "--snapshot", Example.CLUSTER).prose())
                .contains(
                        "is gone: Outrigger removed it",
                        "Scans saw it in group",
                        "an hour",
                        "drain started",
                        "removed");
        assertThat(run("explain", "pod/" + eviction.at("/pods/0").asText(), "--snapshot", Example.CLUSTER)
                        .prose())
                .contains("is gone: Outrigger evicted it", node, "drain started");
        assertThat(run("explain", "node/never", "--snapshot", Example.CLUSTER)).satisfies(unknown -> {
            assertThat(unknown.code()).isEqualTo(2);
            assertThat(unknown.err()).contains("The history has no record of it", "the cluster has no node 'never'");
        });
    }

    @Test
    void theCostReportMatchesTheBillAndItsPartsAddUp() {
        JsonNode report = run("cost", "-o", "json").json();
        double total = report.path("total").asDouble();

        assertThat(total).isCloseTo(actual.cost(), withinPercentage(1));
        assertThat(sum(report, "groups")).isCloseTo(total, within(0.001));
        assertThat(sum(report, "workloads") + sum(report, "idle")).isCloseTo(total, within(0.001));
        assertThat(sum(report, "namespaces")).isCloseTo(sum(report, "workloads"), within(0.001));
        assertThat(sum(report, "savedByConsolidation")).isPositive();
        assertThat(run("cost").prose())
                .contains(
                        "The nodes cost " + Phrases.money(total),
                        "Idle spend, by what holds it",
                        "A pod pays the share");
    }

    @Test
    void twoPeriodsAddUpToTheWhole() {
        String split = "2026-06-01T13:27:41Z";

        assertThat(sum(run("cost", "--until", split, "-o", "json").json(), "groups")
                        + sum(run("cost", "--since", split, "-o", "json").json(), "groups"))
                .isCloseTo(sum(run("cost", "-o", "json").json(), "groups"), within(0.0001));
    }

    @Test
    void hoursThatWereNotRecordedAreNamed() {
        assertThat(run("cost", "--since", "2026-06-01").err())
                .contains("No scan recorded 8.0 hours", "from 2026-06-01T00:00:00Z to 2026-06-01T08:00:00Z");
    }

    @Test
    void namesStayTextInCsv() {
        assertThat(run("cost", "-o", "csv").output())
                .startsWith("part,name,detail,amount\n")
                .contains("groups,\"'" + GROUP + "\",");
    }

    @Test
    void thePagesFitAPhoneAndAWideScreenAndKeepNamesAsText() throws IOException {
        List<String> pages = List.of(
                run("history", "-o", "html").output(), run("cost", "-o", "html").output());

        assertThat(Browser.inFrames(pages, List.of(360, 1400), folder))
                .hasSize(4)
                .allSatisfy(frame -> {
                    assertThat(frame.path("overflow").asInt()).isZero();
                    assertThat(frame.path("images").asInt()).isZero();
                    assertThat(frame.path("text").asText()).contains(GROUP).doesNotContain("NaN");
                });
    }

    @Test
    void aReplayUnderUnchangedSettingsCostsWhatHappenedAndOtherSettingsDoNot() throws IOException {
        Path keeping = Files.writeString(
                folder.resolve("keeping.yaml"), Files.readString(config) + "scaleDownEnabled: false\n");

        Run run = run("simulate", "--config", config, "--config", keeping, "-o", "json");

        JsonNode runs = run.json().path("runs");
        assertThat(runs.findValuesAsText("config"))
                .containsExactly("what happened", config.toString(), keeping.toString());
        assertThat(runs.at("/1/cost").asDouble()).isCloseTo(runs.at("/0/cost").asDouble(), withinPercentage(5));
        assertThat(runs.at("/2/cost").asDouble())
                .isGreaterThan(1.2 * runs.at("/0/cost").asDouble());
        assertThat(run.err()).contains("It leaves out node selectors");
    }

    @Test
    void aTrialNeedsScansThatObserve() {
        assertThat(run("trial").prose()).contains("No scan observed in this period");
    }

    private static double sum(JsonNode report, String part) {
        return report.path(part)
                .valueStream()
                .mapToDouble(line -> line.path("amount").asDouble())
                .sum();
    }
}
