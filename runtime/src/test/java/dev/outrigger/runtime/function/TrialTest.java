package dev.outrigger.runtime.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.outrigger.engine.history.TrialMeter;
import dev.outrigger.engine.history.TrialReport;
import dev.outrigger.engine.history.TrialReport.Comparison;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.OtherAutoscaler;
import dev.outrigger.simulator.cloud.TestGroup;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An observing function beside Cluster Autoscaler, whose part the test plays. */
class TrialTest extends SimulatedFunction {
    private final TestGroup cheap =
            world.group("cheap", 0, 9).size("4", "16Gi").priced(0.2).labelled("batch", "yes");
    private final TestGroup dear =
            world.group("dear", 0, 9).size("4", "16Gi").priced(0.5).labelled("batch", "yes");

    @BeforeEach
    void observe() {
        mode = "observe";
        general.priced(1);
        world.cluster().add(new OtherAutoscaler("Deployment", "kube-system/cluster-autoscaler", null));
    }

    @Test
    void noAlarmFiresEvenForAPodThatNothingCanRun() {
        world.replicaSet("shop/huge").requests("99", "1Gi").replicas(1);
        run(30);

        assertThat(metrics)
                .containsEntry(Metric.SCAN_SUCCEEDED, 1L)
                .containsEntry(Metric.HALTED, 0L)
                .containsEntry(Metric.FAILING_GROUPS, 0L)
                .containsEntry(Metric.PENDING_PODS, 1L)
                .doesNotContainKey(Metric.LONGEST_PENDING);
    }

    @Test
    void aFunctionThatIsToActBesideItIsHalted() {
        mode = "act";
        scan();

        assertThat(metrics).containsEntry(Metric.HALTED, 1L);
    }

    @ParameterizedTest(name = "the other autoscaler orders after {0} minutes")
    @ValueSource(ints = {0, 1})
    void theSameScaleUpAgreesWhoeverIsQuicker(int delay) {
        givenPodsForTwoNodes();
        run(delay);
        cheap.resize(2);
        run(10);

        assertThat(report().comparisons())
                .extracting(Comparison::agreed, Comparison::outrigger, Comparison::actual)
                .containsExactly(tuple(true, "add 2 of cheap", "added 2 of cheap"));
    }

    @Test
    void anotherScaleUpCostsTheDifferenceForAsLongAsItsNodesStay() {
        givenPodsForTwoNodes();
        dear.resize(2);
        run(62);

        assertThat(report().comparisons())
                .extracting(Comparison::agreed, Comparison::outrigger, Comparison::actual)
                .containsExactly(tuple(false, "add 2 of cheap", "added 2 of dear"));
        assertThat(report().costDifference()).isCloseTo(-0.6, within(0.02));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({"at about the same time, 11, true, 0", "an hour later, 70, false, -1"})
    void aNodeThatBothWouldRemove(String when, int minutes, boolean agreed, double difference) {
        givenANodeToDrain();
        run(minutes);
        general.reclaim(general.liveInstances().get(1));
        run(5);

        assertThat(report().comparisons())
                .as(when)
                .extracting(Comparison::agreed, Comparison::outrigger)
                .containsExactly(tuple(agreed, "remove general-2"));
        assertThat(report().costDifference()).isCloseTo(difference, within(0.05));
    }

    @Test
    void aNodeThatOutriggerWouldKeepNamesTheReason() {
        world.place(world.replicaSet("shop/db").requests("3", "1Gi"), "general-1");
        world.place(
                world.replicaSet("shop/etl").requests("500m", "1Gi").annotated(Annotations.SAFE_TO_EVICT, "false"),
                "general-2");
        run(12);
        general.reclaim(general.liveInstances().get(1));
        run(5);

        assertThat(report().differences())
                .extracting(Comparison::outrigger, Comparison::actual, Comparison::hourlyDifference)
                .containsExactly(tuple("keep general-2 (NotSafeToEvictAnnotation)", "removed it", 1.0));
    }

    private void givenPodsForTwoNodes() {
        world.place(world.replicaSet("shop/db").requests("3", "1Gi"), "general-1", "general-2");
        run(1);
        world.replicaSet("shop/etl")
                .requests("3", "1Gi")
                .selecting("batch", "yes")
                .replicas(2);
        world.pass(Duration.ofSeconds(2));
    }

    private TrialReport report() {
        TrialMeter meter = new TrialMeter(soFar());
        history().replay(soFar(), meter);
        return meter.finish();
    }
}
