package dev.outrigger.simulator.scenarios;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.config.schedule.Times;
import dev.outrigger.engine.config.schedule.Window;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.Mark;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.SimulatedInstance;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.faults.Call;
import dev.outrigger.simulator.faults.Interceptor;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A working node is never terminated without a drain, either by Outrigger or by the cloud as a result of its calls. */
class UndrainedTerminationTest extends DefaultScenario {
    @ParameterizedTest
    @EnumSource(names = {"SHORT_PROVIDER_ID", "FOREIGN_PROVIDER_ID", "UNMATCHABLE"})
    void aNodeWithAnotherProviderIdKeepsItsProtectedPod(BootOutcome bootOutcome) {
        givenABusyNode();
        general.launching(bootOutcome);
        TestWorkload protectedPods = pending("precious", "1", 1).annotated(Annotations.SAFE_TO_EVICT, "false");

        simulation.run(ofMinutes(60));

        assertThat(terminated()).as(trace()).isEmpty();
        assertThat(launches()).hasSize(1);
        assertThat(noticesNow().contains(ReasonCode.NODE_NOT_MATCHED))
                .isEqualTo(bootOutcome == BootOutcome.UNMATCHABLE);

        protectedPods.replicas(0);
        simulation.run(ofMinutes(30));
        assertThat(hasTerminated())
                .as("a matched node goes once it is unneeded")
                .isEqualTo(bootOutcome != BootOutcome.UNMATCHABLE);
    }

    @Test
    void anUnmatchedNodeIsSafeAfterTheStateIsLost() {
        givenABusyNode();
        general.launching(BootOutcome.UNMATCHABLE);
        pending("big", "3", 1);
        simulation.run(Duration.ofHours(2));

        simulation.store().lose();
        simulation.run(ofMinutes(60));

        assertThat(terminated()).as(trace()).isEmpty();
    }

    @ParameterizedTest(name = "AZRebalance is on: {0}")
    @CsvSource({"true, 1, 1, 2", "false, 0, 0, 2"})
    void zonesStayBalancedOnlyWhereAzRebalanceIsOn(boolean rebalanced, long first, long second, long third) {
        givenOneTwoAndTwoNodesWithProtectedPodsInTheLastZone();
        if (!rebalanced) {
            general.withoutRebalancing();
        }

        simulation.run(ofMinutes(90));

        assertThat(general.zones().stream().map(general::liveInstancesIn))
                .as(trace())
                .containsExactly(first, second, third);
        assertThat(causesOfTerminations()).containsOnly(CloudEvent.Cause.TERMINATED_BY_OUTRIGGER);
        assertThat(reasonsGiven().contains(ReasonCode.ZONE_BALANCE)).isEqualTo(rebalanced);
    }

    @Test
    void aScheduledScaleToZeroKeepsZonesBalancedAroundProtectedPods() {
        givenOneTwoAndTwoNodesWithProtectedPodsInTheLastZone();
        Times night = new Times.Once(Timeline.START, Timeline.START.plus(Duration.ofDays(1)));
        simulation.use(simulation
                .settings()
                .with(SavingOptions.SCHEDULES, List.of(new Window(List.of("general"), night, null, 0, true, true))));

        simulation.run(ofMinutes(60));

        assertThat(general.zones().stream().map(general::liveInstancesIn))
                .as(trace())
                .containsExactly(1L, 1L, 2L);
        assertThat(causesOfTerminations()).containsOnly(CloudEvent.Cause.TERMINATED_BY_OUTRIGGER);
    }

    @Test
    void anIdleGroupOfThreeZonesStillShrinksToZeroInOneGo() {
        general.inZones("zone-a", "zone-b", "zone-c").withNodes(9);

        assertThat(minutesUntil(() -> general.target() == 0)).as(trace()).isEqualTo(10);
    }

    @Test
    void aDeadNodeInAZoneThatCannotLoseOneIsReplaced() {
        general.inZones("zone-a", "zone-b").withNodes(3);
        simulation.place(simulation.barePods("shop/precious"), "general-1", "general-3");
        simulation
                .cluster()
                .kubelets()
                .stopKubelet(simulation.cluster().node("general-2").orElseThrow());

        simulation.run(ofMinutes(60));

        assertThat(terminatedNodes()).as(trace()).containsExactly("general-2");
        assertThat(general.nodes()).hasSize(3).allMatch(node -> node.view().ready());
    }

    @Test
    void growthThatOverwritesALargerTargetTerminatesNothing() {
        givenABusyNode();
        TestWorkload big = pending("big", "3", 1);
        until(() -> big.readyPods() == 1);
        big.replicas(2);
        intercept(Interceptor.once(Call.Kind.RESIZE, call -> {
            general.resize(4);
            simulation.pass(Duration.ofSeconds(10));
            return call.send();
        }));

        until(() -> big.readyPods() == 2);

        assertThat(terminatedNodes())
                .as("only an instance that has no node yet can be picked")
                .isEmpty();
    }

    @Test
    void aTerminationRacingAnOutsideScaleInTerminatesNoSecondInstance() {
        general.withNodes(3);
        simulation.place(simulation.barePods("shop/precious"), "general-1", "general-2");
        intercept(Interceptor.once(Call.Kind.TERMINATE, call -> {
            general.resize(2);
            return call.send();
        }));

        simulation.run(ofMinutes(20));

        assertThat(terminatedNodes()).as(trace()).containsExactly("general-3");
        assertThat(general.target())
                .as("the target is raised to the instances that were kept")
                .isEqualTo(2);
        assertThat(general.liveInstances()).noneMatch(SimulatedInstance::isScaleInProtected);
    }

    @Test
    void aGroupThatProtectionHoldsAboveItsMaximumStillLosesItsUnneededNodes() {
        TestGroup small = simulation.group("small", 0, 2).withNodes(3);
        simulation.place(simulation.barePods("shop/precious"), "small-1");
        simulation.cloud().setScaleInProtection(small.view(), small.view().unprotected(), true, () -> ofMinutes(1));
        small.resize(2);

        simulation.run(ofMinutes(30));

        assertThat(terminatedNodes()).as(trace()).containsExactlyInAnyOrder("small-2", "small-3");
        assertThat(launches()).isEmpty();
    }

    @Test
    void aScanRemovesOnlyTheScaleInProtectionThatItSet() {
        general.withNodes(2);
        simulation.place(simulation.barePods("shop/precious").requests("3", "1Gi"), "general-1", "general-2");
        simulation
                .cloud()
                .setScaleInProtection(
                        general.view(), List.of(general.liveInstances().get(0).id()), true, () -> ofMinutes(1));
        givenPendingPods(1);
        List<Boolean> atTheCall = new ArrayList<>();
        intercept(Interceptor.on(Call.Kind.RESIZE, call -> {
            general.liveInstances().forEach(instance -> atTheCall.add(instance.isScaleInProtected()));
            return call.send();
        }));

        scan();

        assertThat(atTheCall).containsExactly(true, true);
        assertThat(general.liveInstances())
                .extracting(SimulatedInstance::isScaleInProtected)
                .containsExactly(true, false);
    }

    @Test
    void withoutThePermissionToProtectTheGroupGrowsAndANoticeSaysSo() {
        givenABusyNode();
        givenPendingPods(1);
        intercept(Interceptor.on(Call.Kind.PROTECT, call -> Outcome.Refused.denied("AccessDenied")));

        assertThat(noticesNow()).containsExactly(ReasonCode.CHANGE_DENIED);
        assertThat(general.target()).isEqualTo(2);
    }

    private void givenOneTwoAndTwoNodesWithProtectedPodsInTheLastZone() {
        general.inZones("zone-c", "zone-b", "zone-a").withNodes(5).inZones("zone-a", "zone-b", "zone-c");
        simulation.place(
                simulation.replicaSet("shop/precious").annotated(Annotations.SAFE_TO_EVICT, "false"),
                "general-1",
                "general-4");
    }

    private List<CloudEvent.Cause> causesOfTerminations() {
        return simulation.timeline().events(CloudEvent.Terminating.class).stream()
                .map(CloudEvent.Terminating::cause)
                .toList();
    }

    @Test
    void aScanThatHasLostTheLeaseDoesNotUntaintANodeThatAnotherIsTerminating() {
        givenPodsToDrain(1).stopsIn(Duration.ofSeconds(25));
        until(() -> isDraining(SPARE));
        simulation.set(ScaleDownOptions.ENABLED, "false");
        intercept(Interceptor.once(Call.Kind.READ_NODE, call -> {
            simulation.store().lose();
            Mark mark = Mark.on(node(SPARE), simulation.settings()).orElseThrow();
            annotate(SPARE, Annotations.MARK, mark.in(Mark.Phase.TERMINATING).text());
            return call.send();
        }));

        assertThat(simulation.scan()).isInstanceOf(ScanResult.Yielded.class);
        assertThat(isDraining(SPARE)).isTrue();
    }

    @Test
    void instancesThatLaunchWhileAWriteMayBeInFlightAreProtectedWhateverTheListingShows() {
        TestWorkload big = givenPendingPods(2);
        GroupListing empty = simulation.cloud().snapshot();
        intercept(Interceptor.once(Call.Kind.RESIZE, call -> {
            Object unused = call.send();
            return call.timedOut();
        }));
        intercept(Interceptor.on(Call.Kind.LIST_GROUPS, call -> empty));

        until(() -> big.readyPods() == 2);

        assertThat(general.liveInstances()).as(trace()).hasSize(2).allMatch(SimulatedInstance::isScaleInProtected);
    }

    @Test
    void aScanThatHasLostTheLeaseLeavesTheScaleInProtectionOn() {
        givenASpareNode();
        givenPendingPods(2);
        intercept(Interceptor.once(Call.Kind.RESIZE, call -> {
            simulation.store().lose();
            return call.send();
        }));

        assertThat(simulation.scan()).isInstanceOf(ScanResult.Yielded.class);
        assertThat(general.liveInstances()).as(trace()).hasSize(2).allMatch(SimulatedInstance::isScaleInProtected);
    }
}
