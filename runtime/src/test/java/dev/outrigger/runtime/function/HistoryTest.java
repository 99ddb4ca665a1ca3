package dev.outrigger.runtime.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.outrigger.engine.explain.ScaleUpCause;
import dev.outrigger.engine.history.CostMeter;
import dev.outrigger.engine.history.CostReport;
import dev.outrigger.engine.history.Entry;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.HistoryStore;
import dev.outrigger.runtime.history.HistoryReader;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.time.Timeline;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class HistoryTest extends SimulatedFunction {

    @Test
    void aScaleUpHasItsWorkloadsAndTheOptionsThatWereWeighed() {
        world.group("cheap", 0, 9).size("4", "16Gi").priced(0.2).labelled("batch", "yes");
        world.group("dear", 0, 9).size("8", "32Gi").priced(0.9).labelled("batch", "yes");
        world.group("full", 0, 0).size("4", "16Gi").priced(0.1).labelled("batch", "yes");
        world.replicaSet("shop/etl")
                .requests("3", "1Gi")
                .selecting("batch", "yes")
                .replicas(7);
        world.replicaSet("shop/cron")
                .requests("100m", "1Gi")
                .selecting("batch", "yes")
                .replicas(1);
        run(1);

        assertThat(entries()).singleElement().satisfies(entry -> {
            assertThat(List.of(entry.kind(), entry.nodeGroup(), entry.from(), entry.to()))
                    .isEqualTo(List.of("grew", "cheap", 0, 7));
            assertThat(entry.message()).isEqualTo("from 0 to 7, for 8 pending pods: 7 of shop/etl, 1 of shop/cron");
            assertThat(entry.workloads())
                    .containsExactly(new Entry.WorkloadPods("shop/etl", 7), new Entry.WorkloadPods("shop/cron", 1));
            assertThat(entry.options())
                    .containsExactly(
                            new ScaleUpCause.Option("cheap", null, true, 7, 0.2, null),
                            new ScaleUpCause.Option("dear", null, false, 3, 0.9, null),
                            new ScaleUpCause.Option(
                                    "full", null, false, null, 0.1, "group full has reached its maximum of 0"),
                            new ScaleUpCause.Option(
                                    "general", null, false, null, null, "its nodes cannot run all of these pods"));
        });
    }

    @Test
    void eachStepOfARemovalHasItsReason() {
        givenANodeToDrain();
        run(20);

        assertThat(entries())
                .extracting(Entry::kind, Entry::node, Entry::reason)
                .containsExactly(
                        tuple("drainStarted", "general-2", "underused"), tuple("podEvicted", "general-2", "underused"),
                        tuple("terminated", "general-2", "underused"), tuple("removed", "general-2", "underused"));
        assertThat(entries().get(0).workloads()).containsExactly(new Entry.WorkloadPods("shop/web", 1));
    }

    @Test
    void aStoreThatRefusesTheHistoryHoldsUpNothingAndGetsTheEntriesLater() {
        ClusterFunction warm = start();
        documents.history().down = true;
        givenPodsThatNeedTwoMoreNodes();
        warm.tick("first", DEADLINE);

        assertThat(general.target()).isEqualTo(4);
        assertThat(state().lease()).isNull();
        assertThat(metrics).containsEntry(Metric.SCAN_SUCCEEDED, 1L);
        assertThat(logged).anyMatch(line -> "HistoryNotWritten".equals(line.get("code")));

        documents.history().down = false;
        world.pass(Duration.ofMinutes(1));
        warm.tick("second", DEADLINE);
        assertThat(entries()).extracting(Entry::kind).containsExactly("grew");
    }

    @Test
    void aWriteWhoseAnswerIsLostIsNotRepeated() {
        ClusterFunction warm = start();
        documents.history().losesAnswers = true;
        givenPodsThatNeedTwoMoreNodes();
        warm.tick("first", DEADLINE);
        documents.history().losesAnswers = false;
        world.pass(Duration.ofMinutes(1));
        warm.tick("second", DEADLINE);

        assertThat(entries()).extracting(Entry::kind).containsExactly("grew");
    }

    @Test
    void aScanThatCannotStoreItsResultStillRecordsWhatItDid() {
        givenPodsThatNeedTwoMoreNodes();
        documents.refusesWrites = () -> general.target() == 4;

        assertThatThrownBy(this::scan).isInstanceOf(ServiceException.class);
        assertThat(general.target()).isEqualTo(4);
        assertThat(entries()).extracting(Entry::kind).containsOnlyOnce("grew");
    }

    @Test
    void twoWarmInstancesThatTakeTurnsLoseNothing() {
        general.priced(1);
        List<ClusterFunction> instances = List.of(start(), start());
        givenANodeToDrain();
        for (int tick = 0; tick < 6 * 150; tick++) {
            instances.get(tick / 7 % 2).tick("tick", DEADLINE);
            world.pass(Duration.ofSeconds(10));
        }

        double hoursOfTheRemovedNode =
                new Period(Timeline.START, entries().get(2).time()).hours();
        assertThat(entries()).hasSize(4);
        assertThat(cost().total()).isCloseTo(2.5 + hoursOfTheRemovedNode, within(0.001));
    }

    @Test
    void aDamagedLineAndADamagedPageAreSkippedAndCounted() throws IOException {
        givenANodeToDrain();
        run(70);
        Map<HistoryStore.PageId, DocumentStore.Document> pages = documents.history().pages;
        HistoryStore.PageId first = new HistoryStore.PageId(Timeline.START, 0);
        String text = new String(
                new GZIPInputStream(new ByteArrayInputStream(pages.get(first).bytes())).readAllBytes(),
                StandardCharsets.UTF_8);
        ByteArrayOutputStream edited = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(edited)) {
            out.write(text.replace("\"kind\":\"podEvicted\"", "\"kind\":[").getBytes(StandardCharsets.UTF_8));
        }
        pages.put(first, new DocumentStore.Document(edited.toByteArray(), "edited"));
        pages.put(
                new HistoryStore.PageId(Timeline.START.plusSeconds(3600), 0),
                new DocumentStore.Document(new byte[] {1, 2}, "edited"));
        givenPodsThatNeedTwoMoreNodes();
        run(1);

        HistoryReader reader = history();
        assertThat(reader.entries(soFar(), entry -> true))
                .extracting(Entry::kind)
                .containsExactly("drainStarted", "terminated", "removed", "grew");
        assertThat(reader.damaged()).isEqualTo(2);
        assertThat(cost().gaps())
                .as("the lost page's samples")
                .anyMatch(gap -> gap.contains(Timeline.START.plusSeconds(68 * 60)));
    }

    @Test
    void aSampleOfManyWorkloadsSpansPages() {
        TestGroup large =
                world.group("large", 40, 40).size("64", "256Gi").priced(1).withNodes(40);
        for (int index = 0; index < 2000; index++) {
            world.place(
                    world.replicaSet("team/" + "w".repeat(100) + index).requests("1", "4Gi"),
                    large.nodes().get(index % 40).name());
        }
        run(2);

        assertThat(documents.history().pages).hasSizeGreaterThan(2);
        assertThat(cost().workloads()).hasSize(2000);
    }

    @Test
    void spendIsSplitAmongWorkloadsAndWhatHoldsTheRest() {
        general.priced(1);
        world.place(world.replicaSet("shop/db").requests("3", "12Gi"), "general-1");
        world.place(
                world.replicaSet("batch/etl").requests("1", "4Gi").annotated(Annotations.SAFE_TO_EVICT, "false"),
                "general-2");
        scan();
        run(60);

        CostReport report = cost();
        assertThat(rounded(report.groups())).containsExactly("general 2.00");
        assertThat(rounded(report.namespaces())).containsExactly("shop 0.75", "batch 0.25");
        assertThat(rounded(report.idle()))
                .containsExactly("NotSafeToEvictAnnotation batch/etl 0.75", "NotUnderutilized 0.25");
    }

    @Test
    void anOutageAndAMissingPriceAreShownAndNotGuessed() {
        configuration = "scaleDownEnabled: false";
        scan();
        world.pass(Duration.ofMinutes(65));
        scan();

        CostReport report = cost();
        assertThat(report.gaps())
                .containsExactly(new Period(Timeline.START.plusSeconds(300), Timeline.START.plusSeconds(3900)));
        assertThat(rounded(report.unpriced())).containsExactly("general 0.17");
        assertThat(report.total()).isZero();
    }

    @Test
    void aScheduleSavesTheMinimumThatItLowers() {
        world.group("office", 3, 9).size("4", "16Gi").priced(2);
        configuration = "schedules: [{nodeGroups: [office], start: '0 0 * * *', end: '0 23 * * *', min: 0, max: 0}]";
        scan();
        run(30);

        assertThat(rounded(cost().savedBySchedules())).containsExactly("office 3.00");
    }

    @Test
    void withNoDaysToKeepOrInADryRunNothingIsRecorded() {
        invoke(new Payload.DryRun(""));
        configuration = "historyDays: 0";
        givenPodsThatNeedTwoMoreNodes();
        run(2);

        assertThat(documents.history().pages).isEmpty();
    }

    private List<Entry> entries() {
        return history().entries(soFar(), entry -> true);
    }

    private CostReport cost() {
        CostMeter meter = new CostMeter(soFar(), Duration.ofMinutes(1), false);
        history().replay(soFar(), meter);
        return meter.finish();
    }

    private static List<String> rounded(List<CostReport.Line> lines) {
        return lines.stream()
                .map(line -> (line.name() + " " + line.detail()).strip()
                        + String.format(Locale.ROOT, " %.2f", line.amount()))
                .toList();
    }
}
