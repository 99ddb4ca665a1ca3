package dev.outrigger.simulator.scenarios;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.faults.Interceptor;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups whose new nodes cannot run the pods that triggered the scale-up. */
class UselessNodesTest extends DefaultScenario {
    @ParameterizedTest
    @EnumSource(names = {"JOINS_TAINTED", "JOINS_CORDONED", "JOINS_SMALLER", "NEVER_REGISTERS", "NEVER_READY"})
    void twoWorkloadsGetTrialNodesOnlyAndRunOnceTheGroupIsFixed(BootOutcome bootOutcome) {
        givenABusyNode();
        general.launching(bootOutcome);
        TestWorkload first = pending("first", "3", 1);
        TestWorkload second = pending("second", "2500m", 1);

        simulation.run(Duration.ofHours(2));
        assertLaunchesLimited();

        general.clearFaults();
        until(() -> first.readyPods() + second.readyPods() == 2);
        simulation.run(ofMinutes(45));
        assertThat(general.target()).as(trace()).isEqualTo(3);
        assertThat(noticesNow()).isEmpty();
    }

    @Test
    void theWaitBetweenTrialsDoubles() {
        general.launching(BootOutcome.JOINS_TAINTED);
        pending("big", "3", 1);

        simulation.run(ofMinutes(200));

        // The waits are 10, 20, 40 and 80 minutes. A trial takes about seven to boot and to miss its set-up time.
        assertThat(launches().stream()
                        .map(instance -> Duration.between(Timeline.START, instance.launched())
                                .toMinutes()))
                .as(trace())
                .containsExactly(0L, 17L, 45L, 92L, 180L);
    }

    @Test
    void aCronJobWhoseEveryRunHasANewOwnerIsOneKindOfPod() {
        givenABusyNode();
        general.launching(BootOutcome.JOINS_TAINTED);
        TestWorkload job = simulation.job("shop/report").requests("3", "1Gi");

        for (int run = 0; run < 24; run++) {
            simulation.cluster().startNextRun(job, 1);
            simulation.run(ofMinutes(5));
        }

        assertLaunchesLimited();
        assertThat(general.target()).isLessThanOrEqualTo(2);
    }

    @Test
    void podsDeletedDuringNodeSetUpStillMarkTheScaleUpAsFailed() {
        givenABusyNode();
        general.launching(BootOutcome.JOINS_TAINTED);
        TestWorkload job = simulation.job("shop/impatient").requests("3", "1Gi");

        for (int run = 0; run < 8; run++) {
            simulation.cluster().startNextRun(job, 2);
            simulation.run(ofMinutes(3));
            job.replicas(0);
            simulation.run(ofMinutes(13));
        }

        assertLaunchesLimited();
    }

    @Test
    void aSmallPodBoundToEachNewNodeDoesNotMakeItUseful() {
        givenABusyNode();
        general.launching(BootOutcome.JOINS_TAINTED);
        pending("big", "3", 1);
        TestWorkload small =
                simulation.replicaSet("shop/small").requests("200m", "1Gi").tolerating("example.com/set-up");
        simulation.timeline().listen(event -> {
            if (event instanceof ClusterEvent.NodeRegistered registered) {
                simulation
                        .timeline()
                        .after(
                                Duration.ofSeconds(21),
                                () -> simulation.cluster().place(small, registered.node()));
            }
        });

        simulation.run(Duration.ofHours(2));

        assertLaunchesLimited();
    }

    @Test
    void aGroupThatLaunchesInOneZoneOnlyBacksOffOnlyForSpreadPods() {
        general.inZones("zone-a", "zone-b").withNodes(2).withoutCapacityIn("zone-b");
        simulation.place(simulation.replicaSet("shop/anchor").requests("3900m", "1Gi"), "general-1", "general-2");
        pending("first", "500m", 4).spreadOverZones();
        pending("second", "500m", 4).spreadOverZones();

        simulation.run(Duration.ofHours(2));

        assertThat(launches().stream()
                        .filter(instance -> instance.launched().isBefore(Timeline.START.plus(ofMinutes(30)))))
                .as(trace())
                .hasSizeLessThanOrEqualTo(4);
        assertThat(general.target()).isLessThanOrEqualTo(4);
        assertThat(noticesNow()).contains(ReasonCode.NODES_NOT_USED);
        TestWorkload plain = pending("plain", "3500m", 3);
        assertThat(minutesUntil(() -> plain.readyPods() == 3)).isLessThan(2);
    }

    @Test
    void twoWorkloadsOfFourReplicasCauseNoLaunchAndRemoveCycle() {
        givenABusyNode();
        general.launching(BootOutcome.JOINS_TAINTED);
        pending("first", "1", 4);
        pending("second", "900m", 4);

        simulation.run(ofMinutes(72));

        assertLaunchesLimited();
        assertThat(launches()).hasSizeLessThanOrEqualTo(4);
    }

    @Test
    void uselessNodesAreRemovedWithNoCoolDownWhileAnotherGroupKeepsGrowing() {
        general.launching(BootOutcome.JOINS_TAINTED);
        pending("big", "3", 8).selecting("pool", "general");
        simulation.group("other", 0, 20);
        TestWorkload growing = pending("growing", "3", 0).selecting("pool", "other");

        for (int step = 1; step <= 5; step++) {
            growing.replicas(step);
            simulation.run(ofMinutes(4));
        }

        assertThat(terminated()).as(trace()).hasSize(8);
        assertThat(general.target()).isZero();
    }

    @Test
    void aVirtualNodeWithNoProviderIdDoesNotKeepDeadInstances() {
        simulation
                .cluster()
                .kubelets()
                .becomeReady(simulation
                        .cluster()
                        .kubelets()
                        .register(
                                "virtual",
                                "",
                                NodeTemplate.of(
                                        Labels.NONE,
                                        List.of(Taint.parse("virtual:NoSchedule")),
                                        Resources.of(1, 1),
                                        Resources.of(1, 1)),
                                false));
        givenABusyNode();
        general.launching(BootOutcome.NEVER_REGISTERS);
        pending("big", "3", 3);

        simulation.run(Duration.ofHours(2));

        assertLaunchesLimited();
        assertThat(terminated()).hasSize(launches().size());
    }

    @Test
    void podsOfOneOwnerThatAskForDifferentNodesDoNotAllWaitForOneScaleUp() {
        general.labelled("disk", "1");
        TestWorkload owner = simulation.replicaSet("shop/operator").requests("3", "1Gi");
        for (int pod = 1; pod <= 5; pod++) {
            owner.selecting("disk", Integer.toString(pod)).replicas(pod);
            simulation.pass(Duration.ofSeconds(2));
        }

        simulation.run(Duration.ofSeconds(30));

        assertThat(scan().plan().pods())
                .extracting(PodDecision::verdict)
                .containsExactly(
                        PodDecision.Verdict.FITS_UPCOMING,
                        PodDecision.Verdict.NO_GROUP,
                        PodDecision.Verdict.NO_GROUP,
                        PodDecision.Verdict.NO_GROUP,
                        PodDecision.Verdict.NO_GROUP);
    }

    @ParameterizedTest(name = "the template is withheld while a node is ready: {0}")
    @ValueSource(booleans = {false, true})
    void aNodeThatIsReadyBeforeItsGpuLaunchesNoSecondOne(boolean withheld) {
        Stream.of("gpu-a", "gpu-b", "gpu-c")
                .forEach(name -> simulation.group(name, 0, 5).withGpus(1).launching(BootOutcome.COMPLETES_LATE));
        intercept(Interceptor.editGroups(group -> withheld && !group.instances().isEmpty()
                ? group.toBuilder().template(null).build()
                : group));
        TestWorkload training = pending("training", "1", 1).withGpus(1);

        until(() -> training.readyPods() == 1);

        assertThat(launches()).as(trace()).hasSize(1);
    }

    @Test
    void aNodeThatIsReadyBeforeItsLabelLaunchesNoSecondOne() {
        Stream.of("one", "two")
                .forEach(name ->
                        simulation.group(name, 0, 5).labelled("runtime", "kata").launching(BootOutcome.COMPLETES_LATE));
        TestWorkload sandboxed = pending("sandboxed", "1", 1).selecting("runtime", "kata");

        until(() -> sandboxed.readyPods() == 1);

        assertThat(launches()).as(trace()).hasSize(1);
        assertThat(reasonsGiven()).doesNotContain(ReasonCode.NODES_NOT_USED);
    }

    @Test
    void aHealthyGroupWhoseNewNodesOtherPodsTakeGrowsAgainAtOnce() {
        TestWorkload patient = pending("patient", "3", 2);
        simulation.run(Duration.ofSeconds(60));
        simulation
                .timeline()
                .after(
                        Duration.ofSeconds(24),
                        () -> pending("urgent", "3500m", 2).template(pod -> pod.priority(100)));

        assertThat(minutesUntil(() -> patient.readyPods() == 2)).as(trace()).isLessThan(3);
        assertThat(general.target()).isEqualTo(4);
        assertThat(reasonsGiven()).doesNotContain(ReasonCode.NODES_NOT_USED);
    }

    @Test
    void goodNodesOfAnEarlierScaleUpDoNotHideThatTheGroupHasBroken() {
        TestWorkload big = pending("big", "3", 6);
        simulation.run(Duration.ofSeconds(30));
        big.replicas(5);
        simulation.run(ofMinutes(5));
        general.launching(BootOutcome.JOINS_TAINTED);
        big.replicas(7);

        simulation.run(ofMinutes(8));

        assertThat(launches()).as(trace()).hasSize(7);
        assertThat(noticesNow()).contains(ReasonCode.NODES_NOT_USED);
    }

    @Test
    void oneBadNodeAmongManyCausesNoBackOff() {
        TestWorkload big = pending("big", "3", 5);
        until(() -> general.nodes().size() == 5);
        edit("general-1", List.of(), true, Labels.NONE);

        assertThat(minutesUntil(() -> big.readyPods() == 5)).as(trace()).isLessThan(8);
        assertThat(reasonsGiven()).doesNotContain(ReasonCode.NODES_NOT_USED);
    }

    @Test
    void podsGoToAHealthyGroupAndGetNoTrialWhileItHasRoom() {
        simulation.set(ScaleUpOptions.EXPANDER, "least-waste");
        TestGroup fallback = simulation.group("fallback", 0, 10).size("5", "32Gi");
        general.launching(BootOutcome.JOINS_TAINTED);
        TestWorkload big = pending("big", "3", 1);
        assertThat(minutesUntil(() -> big.readyPods() == 1)).isLessThan(9);
        simulation.run(ofMinutes(30));

        big.replicas(3);

        assertThat(minutesUntil(() -> big.readyPods() == 3)).isLessThan(2);
        assertThat(List.of(general.target(), fallback.target())).containsExactly(0, 3);
    }

    private void assertLaunchesLimited() {
        assertThat(mostLaunchesInHalfAnHour()).as(trace()).isBetween(1L, 3L);
        assertThat(noticesNow()).contains(ReasonCode.NODES_NOT_USED);
    }

    @Test
    void aUselessOrderIsNotHiddenByTheWorkingNodesOfTheOrderJustBeforeIt() {
        pending("first", "3", 5);
        simulation.run(Duration.ofSeconds(70));
        general.launching(BootOutcome.JOINS_TAINTED);
        pending("second", "3", 4);

        simulation.run(ofMinutes(30));

        assertThat(launches()).as(trace()).hasSize(5 + 4);
        assertThat(noticesNow()).contains(ReasonCode.NODES_NOT_USED);
    }

    @Test
    void aPodWithAVolumeInAZoneWithoutCapacityGetsTrialNodesOnly() {
        general.inZones("zone-a", "zone-b").withNodes(2).withoutCapacityIn("zone-b");
        simulation.place(simulation.replicaSet("shop/anchor").requests("3900m", "1Gi"), "general-1", "general-2");
        TestWorkload database = simulation
                .statefulSet("shop/db")
                .requests("3", "1Gi")
                .withVolumesIn("zone-b")
                .replicas(1);

        simulation.run(Duration.ofHours(2));
        assertThat(mostLaunchesInHalfAnHour()).as(trace()).isLessThanOrEqualTo(3);
        assertThat(noticesNow()).contains(ReasonCode.NODES_NOT_USED);

        general.clearFaults();
        until(() -> database.readyPods() == 1);
    }

    @Test
    void aTaintedNodeDoesNotEndTheTrialsOfAGroupWhoseNodesNeverBecameReady() {
        givenABusyNode();
        general.launching(BootOutcome.NEVER_READY);
        pending("big", "3", 4);
        until(() -> reasonsGiven().contains(ReasonCode.NODES_NOT_USED));

        general.launching(BootOutcome.JOINS_TAINTED).resize(general.target() + 1);
        simulation.run(ofMinutes(25));

        assertThat(launches()).as(trace()).hasSize(4 + 1);
        assertThat(noticesNow()).contains(ReasonCode.NODES_NOT_USED);
    }

    @Test
    void aNodeThatStopsReportingBeforeItWasEverReadyCountsAsAFailure() {
        givenABusyNode();
        general.launching(BootOutcome.NEVER_READY);
        pending("big", "3", 1);
        until(() -> general.nodes().size() == 2);
        simulation.run(ofMinutes(5));

        simulation.cluster().kubelets().stopKubelet(general.nodes().get(1));
        simulation.run(ofMinutes(12));

        assertThat(noticesNow()).as(trace()).contains(ReasonCode.NODES_NOT_USED);
    }
}
