package dev.outrigger.simulator.scenarios;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Headroom;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.config.schedule.Times;
import dev.outrigger.engine.config.schedule.Window;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.state.Action;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.faults.Call;
import dev.outrigger.simulator.faults.Interceptor;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Schedule windows that open or close during a removal, replacements under faults, and headroom during drains. */
class SavingUnderFaultsTest extends Scenario {
    private static final List<String> GENERAL = List.of("general");

    @Test
    void aWindowThatOpensDuringAScanPreventsItsTermination() {
        givenASpareNode();
        until(() -> isDraining(SPARE));
        schedule(new Window(GENERAL, between(ofSeconds(30), ofMinutes(30)), null, null, false, false));
        intercept(Interceptor.once(Call.Kind.READ_GROUP, call -> {
            simulation.pass(ofSeconds(40));
            return call.send();
        }));
        simulation.run(ofMinutes(10));

        assertThat(terminated()).as(trace()).isEmpty();
        assertThat(isMarked(SPARE)).isFalse();
    }

    @Test
    void aTimedOutCallIsNotRepeatedUntilAWindowAllowsRemovalsAgain() {
        givenASpareNode();
        intercept(Interceptor.once(Call.Kind.TERMINATE, Call::timedOut));
        until(() -> did(Action.Kind.TERMINATION_FAILED));
        schedule(new Window(GENERAL, between(Duration.ZERO, ofMinutes(30)), null, null, false, false));

        assertThat(minutesUntil(this::hasTerminated)).isEqualTo(30);
    }

    @Test
    void forceExpiresWithItsWindowEvenIfATerminationIsUncertain() {
        general.withNodes(1);
        simulation.place(simulation.replicaSet("shop/web").minAvailable(1), "general-1");
        schedule(new Window(GENERAL, between(Duration.ZERO, ofMinutes(3)), null, 0, true, true));
        intercept(Interceptor.once(Call.Kind.TERMINATE, Call::timedOut));
        until(() -> did(Action.Kind.TERMINATION_FAILED));
        simulation.run(ofMinutes(30));

        assertThat(terminated()).as(trace()).isEmpty();
    }

    @Test
    void systemPodsAreProtectedAgainWhenAnotherGroupsWindowCloses() {
        simulation.group("other", 0, 3).tainted("dedicated:NoSchedule");
        general.withNodes(1);
        simulation.place(simulation.replicaSet("kube-system/dns").minAvailable(1), "general-1");
        schedule(
                new Window(GENERAL, between(Duration.ZERO, ofMinutes(60)), null, 0, true, false),
                new Window(List.of("other"), between(Duration.ZERO, ofMinutes(1)), null, 0, true, false));
        until(() -> isDraining("general-1"));
        simulation.run(ofMinutes(10));

        assertThat(terminated()).as(trace()).isEmpty();
    }

    @Test
    void aWindowTakesNoNodeFromAGroupThatSomeoneHasJustBroughtDownToItsMaximum() {
        general.withNodes(2);
        simulation.place(simulation.replicaSet("shop/web").requests("3", "1Gi"), "general-1");
        schedule(new Window(GENERAL, between(Duration.ZERO, ofMinutes(60)), null, 1, true, false));
        intercept(Interceptor.once(Call.Kind.READ_GROUP, call -> {
            general.resize(1);
            return call.send();
        }));
        simulation.run(ofMinutes(1));

        assertThat(terminatedNodes()).as(trace()).containsExactly("general-1");
    }

    @Test
    void aReplacementContinuesAfterAStaleListing() {
        givenAnOversizedNode();
        simulation.pass(ofMinutes(15));
        GroupListing before = simulation.cloud().snapshot();
        until(() -> general.liveInstances().size() == 1);
        simulation.run(ofSeconds(10));
        intercept(Interceptor.once(Call.Kind.LIST_GROUPS, call -> before));

        assertThat(minutesUntil(() -> terminatedNodes().contains("large-1")))
                .as(trace())
                .isLessThan(3);
    }

    @Test
    void aReplacementIsNotLaunchedAgainIfTheStateIsLostWhileItsNodeBoots() {
        givenAnOversizedNode();
        simulation.pass(ofMinutes(15));
        simulation.set(ScaleDownOptions.UNNEEDED_TIME, "0s");
        until(() -> general.target() == 1);
        simulation.store().lose();
        until(() -> general.nodes().stream().anyMatch(node -> node.view().ready()));

        assertThat(actions(Action.Kind.GREW)).as(trace()).hasSize(1);
    }

    @Test
    void aReplacementWhoseLaunchIsThrottledIsNotCountedAsFailed() {
        givenAnOversizedNode();
        simulation.set(SavingOptions.CONSOLIDATION_EVICTION_COST, "0s");
        simulation.pass(ofMinutes(15));
        intercept(Interceptor.once(Call.Kind.RESIZE, Call::throttled));

        assertThat(minutesUntil(this::hasTerminated)).as(trace()).isLessThan(5);
    }

    @Test
    void aReplacementAbortedByAnUnschedulablePodIsRetriedAnHourLaterIfTheLoadHasChanged() {
        TestWorkload web = givenAnOversizedNode();
        until(() -> isDraining("large-1"));
        // Simulates any placement after which a pod fits only on the old node.
        TestWorkload stranded = simulation
                .replicaSet("shop/stranded")
                .selecting(Group.POOL_LABEL, "large")
                .replicas(1);
        until(() -> stranded.readyPods() == 1);
        stranded.replicas(0);
        web.replicas(0);
        simulation.place(simulation.replicaSet("shop/next").requests("3", "1Gi"), "large-1");
        simulation.set(ScaleDownOptions.UTILIZATION_THRESHOLD, "0.1").set(GeneralOptions.SCAN_INTERVAL, "1m");
        simulation.run(ofMinutes(55));

        assertThat(terminatedNodes()).as(trace()).doesNotContain("large-1");
        assertThat(evictions()).hasSize(1);
        assertThat(reasonsGiven()).contains(ReasonCode.DRAIN_BACKOFF);
        assertThat(minutesUntil(() -> terminatedNodes().contains("large-1"))).isLessThan(40);
    }

    @Test
    void evictedPodsMoveToThePlannedNodesAndLeaveTheHeadroomFree() {
        givenAPodToDrainAndANodeOfHeadroom(simulation.replicaSet("shop/web"));
        simulation.run(ofMinutes(30));

        assertThat(terminatedNodes()).as(trace()).containsExactly(SPARE);
        assertThat(evictions()).hasSize(1);
        assertThat(did(Action.Kind.GREW)).isFalse();
        assertThat(isMarked("general-3")).isFalse();
    }

    @Test
    void aPodThatNoTaintKeepsOffTheHeadroomIsNotEvicted() {
        givenAPodToDrainAndANodeOfHeadroom(
                simulation.replicaSet("shop/anywhere").tolerating(""));
        simulation.run(ofMinutes(30));

        assertThat(evictions()).as(trace()).isEmpty();
        assertThat(general.target()).isEqualTo(3);
    }

    private void givenAPodToDrainAndANodeOfHeadroom(TestWorkload workload) {
        simulation.use(simulation
                .settings()
                .with(SavingOptions.HEADROOM, List.of(new Headroom(GENERAL, 1, Resources.of(3900, 1L << 30), 0))));
        givenSpareNodes(2);
        simulation.place(workload.requests("300m", "1Gi"), SPARE);
    }

    private Times between(Duration start, Duration end) {
        Instant now = simulation.timeline().now();
        return new Times.Once(now.plus(start), now.plus(end));
    }

    private void schedule(Window... windows) {
        simulation.use(simulation.settings().with(SavingOptions.SCHEDULES, List.of(windows)));
    }
}
