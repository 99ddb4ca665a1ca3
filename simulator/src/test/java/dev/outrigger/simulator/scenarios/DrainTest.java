package dev.outrigger.simulator.scenarios;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.config.DrainOptions;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.cluster.SimulatedPod;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.faults.Call;
import dev.outrigger.simulator.faults.Interceptor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DrainTest extends Scenario {
    @Test
    void theLargestPodIsEvictedFirstSoThatSmallerOnesCannotTakeItsCapacity() {
        general.withNodes(3);
        simulation.place(simulation.replicaSet("shop/roomy").requests("2500m", "1Gi"), "general-1");
        simulation.place(simulation.replicaSet("shop/tight").requests("3500m", "1Gi"), "general-3");
        simulation.place(simulation.replicaSet("shop/a-small").requests("400m", "1Gi"), SPARE);
        simulation.place(simulation.replicaSet("shop/b-large").requests("1500m", "1Gi"), SPARE);

        until(this::hasTerminated);

        assertThat(evictedWorkloads()).containsExactly("shop/b-large", "shop/a-small");
        assertThat(did(Action.Kind.REMOVAL_ABANDONED)).isFalse();
    }

    static Stream<Arguments> lateArrivals() {
        return Stream.of(
                arrival("a bare pod", simulation -> simulation.barePods("shop/late")),
                arrival(
                        "a pod that is not safe to evict",
                        simulation -> simulation.replicaSet("shop/late").annotated(Annotations.SAFE_TO_EVICT, "false")),
                arrival(
                        "a pod with local storage",
                        simulation ->
                                simulation.replicaSet("shop/late").template(pod -> pod.localVolumes(List.of("data")))),
                arrival("a kube-system pod with no PDB", simulation -> simulation.replicaSet("kube-system/late")),
                arrival(
                        "a Job's last try",
                        simulation ->
                                simulation.job("shop/late").backoffLimit(0).runsFor(ofMinutes(60))),
                arrival(
                        "a pod with nowhere else to go",
                        simulation -> simulation.replicaSet("shop/late").requests("1950m", "1Gi")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("lateArrivals")
    void aBlockingPodBoundAsTheNodeIsTaintedAbortsTheDrain(String name, Function<Simulation, TestWorkload> kind) {
        givenASpareNode();
        TestWorkload late = kind.apply(simulation);
        bindAsTheNodeIsTainted(late);
        simulation.run(ofMinutes(40));

        assertThat(late.pods()).as(trace()).singleElement().matches(SimulatedPod::isHealthy);
        assertThat(evictions()).as(trace()).isEmpty();
        assertThat(terminated()).isEmpty();
        assertThat(isMarked(SPARE)).isFalse();
    }

    @Test
    void aMovablePodBoundAsTheNodeIsTaintedIsEvicted() {
        givenASpareNode();
        bindAsTheNodeIsTainted(simulation.replicaSet("shop/late"));
        until(this::hasTerminated);

        assertThat(evictedWorkloads()).containsExactly("shop/late");
    }

    @Test
    void theNodeLeavesLoadBalancersBeforeAnyPodIsEvicted() {
        givenPodsToDrain(1);
        List<Boolean> excluded = new ArrayList<>();
        intercept(Interceptor.on(Call.Kind.EVICT, call -> {
            excluded.add(node(SPARE).labels().has(WellKnownLabels.EXCLUDE_FROM_LOAD_BALANCERS));
            return call.send();
        }));
        until(this::hasTerminated);

        assertThat(excluded).containsExactly(true);
    }

    @Test
    void daemonSetPodsAreEvictedOnlyOnceTheOthersAreGone() {
        simulation.daemonSet("kube-system/agent");
        TestWorkload web = givenPodsToDrain(2).stopsIn(ofSeconds(25));
        until(() -> evictedWorkloads().contains("kube-system/agent"));

        assertThat(evictedWorkloads()).containsExactly("shop/web", "shop/web", "kube-system/agent");
        assertThat(web.pods()).allMatch(SimulatedPod::isActive);
    }

    @Test
    void aGracePeriodLongerThanAnyInvocationIsWaitedOut() {
        givenASpareNode();
        simulation.place(
                simulation
                        .statefulSet("shop/db")
                        .template(pod -> pod.graceSeconds(540))
                        .stopsIn(ofMinutes(8)),
                SPARE);
        until(() -> !evictions().isEmpty());

        assertThat(until(this::hasTerminated)).isBetween(ofMinutes(8), ofMinutes(9));
        assertThat(evictions())
                .singleElement()
                .extracting(ClusterEvent.PodEvicted::grace)
                .isEqualTo(ofMinutes(9));
    }

    @Test
    void aDrainThatIsRefusedGivesUpWithAReasonAndWaitsLongerEachTime() {
        givenPodsToDrain(1);
        refuseEvictions();
        until(() -> did(Action.Kind.REMOVAL_ABANDONED));
        assertThat(actions(Action.Kind.REMOVAL_ABANDONED).get(0).message()).contains("budget");
        assertThat(isMarked(SPARE)).isFalse();

        long firstWait = minutesUntil(() -> isDraining(SPARE));
        until(() -> !isDraining(SPARE));
        assertThat(minutesUntil(() -> isDraining(SPARE))).isEqualTo(firstWait + 5);
        assertThat(reasonsGiven()).contains(ReasonCode.DRAIN_BACKOFF);
    }

    @Test
    void aPodRescheduledOntoItsNodeAbortsTheDrainBeforeOtherPodsAreEvicted() {
        givenPodsToDrain(1);
        TestWorkload anywhere =
                simulation.place(simulation.statefulSet("shop/anywhere").tolerating(""), SPARE);

        simulation.run(ofMinutes(290));

        assertThat(evictedWorkloads()).as(trace()).containsExactly("shop/anywhere");
        assertThat(terminated()).isEmpty();
        assertThat(isMarked(SPARE)).isFalse();
        assertThat(anywhere.readyPods()).isEqualTo(1);
    }

    @Test
    void aToleratingPodThatTheSchedulerHasYetToPlaceDelaysTheTermination() {
        givenASpareNode();
        TestWorkload anywhere = simulation.place(
                simulation
                        .replicaSet("shop/anywhere")
                        .requests("1500m", "1Gi")
                        .annotated(Annotations.SAFE_TO_EVICT, "false")
                        .tolerating(""),
                "general-1");
        intercept(Interceptor.once(Call.Kind.PROTECT, call -> {
            anywhere.replicas(2);
            // The ReplicaSet has then made the pod, and the scheduler has not bound it.
            simulation.pass(Duration.ofMillis(1200));
            return call.send();
        }));

        simulation.run(ofMinutes(10));

        assertThat(hasTerminated()).as(trace()).isFalse();
        assertThat(anywhere.pods()).hasSize(2).allMatch(pod -> pod.node().isPresent());
    }

    @Test
    void aToleratingPodBoundJustBeforeTerminationPreventsIt() {
        givenASpareNode();
        intercept(Interceptor.once(Call.Kind.PROTECT, call -> {
            simulation.place(simulation.barePods("shop/late").tolerating(""), SPARE);
            return call.send();
        }));

        simulation.run(ofMinutes(40));

        assertThat(terminated()).as(trace()).isEmpty();
        assertThat(isMarked(SPARE)).isFalse();
    }

    @Test
    void afterStateLossNoJobPodIsEvictedUntilTheConsistencyDelayPasses() {
        simulation.set(ScaleDownOptions.UNNEEDED_TIME, "0s");
        givenASpareNode();
        simulation.place(simulation.job("shop/batch").runsFor(ofMinutes(60)).backoffLimit(1), SPARE);

        assertThat(until(() -> !evictions().isEmpty())).isGreaterThanOrEqualTo(ConsistencyDelay.LENGTH);
    }

    @Test
    void toleratingPodsThatExceedTheirPdbBlockTheDrain() {
        givenASpareNode();
        simulation.place(simulation.statefulSet("shop/anywhere").tolerating("").maxUnavailable(1), SPARE, SPARE);

        simulation.run(ofMinutes(30));

        assertThat(did(Action.Kind.DRAIN_STARTED)).as(trace()).isFalse();
        assertThat(reasonsGiven()).contains(ReasonCode.NOT_ENOUGH_PDB);
    }

    @Test
    void toleratingPodsThatExceedTheirPdbDuringADrainAbortIt() {
        givenASpareNode();
        TestWorkload anywhere = simulation.place(
                simulation.statefulSet("shop/anywhere").tolerating("").maxUnavailable(1), SPARE);
        until(() -> isDraining(SPARE));
        anywhere.selecting(WellKnownLabels.HOSTNAME, SPARE).replicas(3);

        until(() -> did(Action.Kind.REMOVAL_ABANDONED));
        simulation.run(ofMinutes(60));

        assertThat(evictions()).as(trace()).hasSize(1);
        assertThat(isDraining(SPARE)).isFalse();
    }

    @Test
    void toleratingPodsThatExceedTheirPdbAreNotEvictedWhileATerminationIsUncertain() {
        givenASpareNode();
        TestWorkload anywhere =
                simulation.statefulSet("shop/anywhere").tolerating("").maxUnavailable(1);
        intercept(Interceptor.once(Call.Kind.TERMINATE, Call::timedOut));
        until(() -> did(Action.Kind.TERMINATION_FAILED));

        anywhere.selecting(WellKnownLabels.HOSTNAME, SPARE).replicas(3);

        assertThat(minutesUntil(() -> !isDraining(SPARE))).as(trace()).isEqualTo(60);
        assertThat(evictions()).hasSize(1);
        assertThat(terminated()).isEmpty();
        assertThat(anywhere.readyPods()).isEqualTo(3);
    }

    @Test
    void abortingADrainKeepsThirdPartyTaintsAndCordons() {
        simulation.set(DrainOptions.CORDON_NODE_BEFORE_TERMINATING, "true");
        givenPodsToDrain(1);
        Taint before = Taint.parse("example.com/before:NoSchedule");
        Taint during = Taint.parse("example.com/during:NoSchedule");
        edit(SPARE, List.of(before), true, Labels.NONE);
        refuseEvictions();
        until(() -> isDraining(SPARE));
        edit(SPARE, List.of(during), false, Labels.NONE);
        until(() -> !isMarked(SPARE));

        assertThat(node(SPARE).taints()).containsExactly(before, during);
        assertThat(node(SPARE).cordoned()).isTrue();
    }

    @Test
    void aTaintThatClusterAutoscalerLeftIsNotRemoved() {
        givenASpareNode();
        Taint theirs = Taint.of(WellKnownTaints.TO_BE_DELETED, "1780300000", Taint.NO_SCHEDULE);
        edit(SPARE, List.of(theirs), false, Labels.NONE);
        simulation.run(ofMinutes(30));

        assertThat(node(SPARE).taints()).containsExactly(theirs);
    }

    @Test
    void aDrainWhoseStateWasLostIsUndone() {
        simulation.set(DrainOptions.CORDON_NODE_BEFORE_TERMINATING, "true");
        givenPodsToDrain(1);
        refuseEvictions();
        until(() -> isDraining(SPARE));
        simulation.store().lose();
        scan();

        assertThat(isDraining(SPARE)).isFalse();
        assertThat(node(SPARE).cordoned()).isFalse();
    }

    @Test
    void aNodeWhoseTerminationIsUncertainStaysTainted() {
        givenASpareNode();
        intercept(Interceptor.on(Call.Kind.TERMINATE, Call::timedOut));
        until(() -> isDraining(SPARE));
        simulation.run(ofMinutes(1));
        simulation.store().lose();
        simulation.set(GeneralOptions.PAUSED, "true");

        assertThat(simulation.runUntil(() -> !isDraining(SPARE), ofMinutes(30)))
                .as(trace())
                .isEmpty();
    }

    @Test
    void aRefusedTerminationAbortsTheDrain() {
        givenASpareNode();
        intercept(Interceptor.on(Call.Kind.TERMINATE, call -> new Outcome.Refused("AccessDenied", false)));
        until(() -> isDraining(SPARE));

        assertThat(until(() -> !isDraining(SPARE))).isLessThan(ofMinutes(2));
        assertThat(trace()).contains("AccessDenied");
    }

    @Test
    void aNodeObjectThatNothingElseDeletesIsDeleted() {
        simulation.cloud().leaveNodeObjects();
        givenASpareNode();
        until(() -> did(Action.Kind.REMOVED));

        assertThat(simulation.cluster().node(SPARE)).isEmpty();
    }

    @Test
    void aJobThatFailsElsewhereDuringTheDrainIsNotEvicted() {
        givenASpareNode();
        TestWorkload job =
                simulation.place(simulation.job("shop/report").backoffLimit(1).runsFor(ofMinutes(60)), SPARE);
        intercept(Interceptor.once(Call.Kind.EVICT, call -> {
            job.backoffLimit(0);
            return call.throttled();
        }));
        simulation.run(ofMinutes(10));

        assertThat(job.readyPods()).isEqualTo(1);
        assertThat(isMarked(SPARE)).isFalse();
    }

    @Test
    void aSlowPatchDoesNotUseUpTheSchedulersTimeToNoticeTheTaint() {
        simulation.set(ScaleDownOptions.MAX_BULK_SOFT_TAINT_COUNT, "0");
        givenASpareNode();
        intercept(Interceptor.once(Call.Kind.EDIT, call -> {
            simulation.pass(ofSeconds(8));
            return call.send();
        }));
        until(() -> isDraining(SPARE));

        assertThat(terminated()).isEmpty();
    }

    @Test
    void aLateArrivalThatToleratesTheTaintGetsItsGracePeriod() {
        givenPodsToDrain(1).stopsIn(ofSeconds(15));
        until(() -> isDraining(SPARE));
        TestWorkload late = simulation.place(
                simulation.replicaSet("shop/late").tolerating("").stopsIn(ofSeconds(28)), SPARE);
        SimulatedPod pod = late.pods().get(0);
        // The scheduler would put a replacement that tolerates the taint on the emptier node, which is the same one.
        late.template(replacement -> replacement.tolerations(List.of()));
        until(this::hasTerminated);

        assertThat(late.pods()).as(trace()).doesNotContain(pod);
    }

    @Test
    void aJobsReplacementPodIsNotEvictedOnAReadFromBeforeTheLastEviction() {
        givenASpareNode();
        TestWorkload job = simulation
                .job("shop/report")
                .backoffLimit(1)
                .runsFor(ofMinutes(60))
                .tolerating("");
        simulation.place(job.stopsIn(Duration.ZERO), SPARE);
        simulation.pass(ofSeconds(5));
        Cluster before = simulation.cluster().snapshot();
        until(() -> !evictions().isEmpty());
        intercept(Interceptor.once(Call.Kind.READ_CLUSTER, call -> before));
        simulation.pass(ofSeconds(10));
        simulation.run(ofMinutes(2));

        assertThat(job.readyPods()).as(trace()).isEqualTo(1);
    }

    @Test
    void anEvictionAppliedLateCountsAgainstItsJobBeforeTheNextEviction() {
        givenSpareNodes(2);
        TestWorkload job = simulation.job("shop/report").backoffLimit(1).runsFor(ofMinutes(60));
        simulation.place(job, SPARE, "general-3");
        intercept(Interceptor.once(Call.Kind.EVICT, call -> {
            String drained = call.argument(Pod.class).nodeName();
            annotate(Objects.requireNonNull(drained), Annotations.SCALE_DOWN_DISABLED, "true");
            simulation.timeline().after(ofSeconds(20), call::send);
            return call.timedOut();
        }));
        simulation.set(ScaleDownOptions.UNNEEDED_TIME, "0s").set(ScaleDownOptions.DELAY_AFTER_FAILURE, "0s");
        simulation.set(GeneralOptions.SCAN_INTERVAL, "5s").run(ofMinutes(5));

        assertThat(evictions()).as(trace()).hasSize(1);
        assertThat(job.readyPods()).isEqualTo(2);
    }

    @Test
    void aNodeThatBecomesUnremovableAfterATimedOutTerminationIsUntaintedAfterAnHour() {
        givenASpareNode();
        intercept(Interceptor.on(Call.Kind.TERMINATE, Call::timedOut));
        until(() -> did(Action.Kind.TERMINATION_FAILED));
        annotate(SPARE, Annotations.SCALE_DOWN_DISABLED, "true");

        assertThat(minutesUntil(() -> !isMarked(SPARE))).isEqualTo(60);
    }

    private void bindAsTheNodeIsTainted(TestWorkload late) {
        intercept(Interceptor.on(Call.Kind.EDIT, call -> {
            if (late.wanted() == 0
                    && call.argument(NodeEdit.class).taints().stream().anyMatch(Taint::blocksScheduling)) {
                simulation.place(late, SPARE);
            }
            return call.send();
        }));
    }

    private static Arguments arrival(String name, Function<Simulation, TestWorkload> kind) {
        return Arguments.of(name, kind);
    }

    @Test
    void anAnnotationBetweenTwoEvictionsStopsTheSecond() {
        givenPodsToDrain(3);
        intercept(Interceptor.once(Call.Kind.EVICT, call -> {
            annotate(SPARE, Annotations.SCALE_DOWN_DISABLED, "true");
            return call.send();
        }));

        simulation.run(ofMinutes(10));

        assertThat(evictions()).as(trace()).hasSize(1);
        assertThat(terminated()).isEmpty();
    }

    @Test
    void theRoomThatEvictedDaemonPodsLeaveDoesNotAbortTheDrain() {
        simulation.set(GeneralOptions.SCAN_INTERVAL, "1m").set(DrainOptions.DAEMONSET_EVICTION_FOR_EMPTY_NODES, "true");
        general.withNodes(1);
        simulation.daemonSet("kube-system/agent").requests("1", "128Mi");
        simulation.replicaSet("shop/too-large").requests("3500m", "1Gi").replicas(1);

        until(this::hasTerminated);

        assertThat(evictedWorkloads()).containsExactly("kube-system/agent");
        assertThat(did(Action.Kind.REMOVAL_ABANDONED)).as(trace()).isFalse();
    }
}
