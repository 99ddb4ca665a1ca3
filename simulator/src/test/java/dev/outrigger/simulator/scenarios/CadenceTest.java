package dev.outrigger.simulator.scenarios;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.scan.Invocation;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.Action;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.faults.Call;
import dev.outrigger.simulator.faults.Interceptor;
import dev.outrigger.simulator.faults.Killed;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ticks, leases, deadlines and timers. */
class CadenceTest extends Scenario {
    @Test
    void aPendingPodLeadsToACloudRequestWithinOneTick() {
        simulation.run(ofSeconds(20));
        givenPendingPods(1);
        simulation.tick(simulation.ports(), simulation.settings(), simulation.invocation());

        assertThat(general.target()).isEqualTo(1);
    }

    @Test
    void anIdleTickOnlyPollsPendingPodsAndWritesNothing() {
        general.withNodes(1);
        givenPendingPods(1);
        simulation.replicaSet("shop/hopeless").requests("64", "1Gi").replicas(1);
        simulation.run(ofMinutes(2));
        scan();
        List<Call.Kind> calls = new ArrayList<>();
        intercept(call -> {
            calls.add(call.kind());
            return call.send();
        });
        simulation.run(ofSeconds(50));

        assertThat(calls).hasSize(10).containsOnly(Call.Kind.LOAD, Call.Kind.POLL);
    }

    @Test
    void withAScanEachMinuteARemovalCompletesWithinFiveMinutes() {
        simulation.set(GeneralOptions.SCAN_INTERVAL, "1m").daemonSet("kube-system/agent");
        givenPodsToDrain(3);
        until(() -> isDraining(SPARE));

        assertThat(until(() -> did(Action.Kind.REMOVED))).isLessThanOrEqualTo(ofMinutes(5));
        assertThat(simulation.cluster().node(SPARE)).isEmpty();
    }

    @Test
    void aScanThatFindsTheLeaseHeldYields() {
        givenPendingPods(1);
        List<ScanResult> overlapping = new ArrayList<>();
        intercept(Interceptor.once(Call.Kind.RESIZE, call -> {
            overlapping.add(simulation.scan());
            return call.send();
        }));
        scan();

        assertThat(overlapping).singleElement().isInstanceOf(ScanResult.Yielded.class);
        assertThat(general.target()).isEqualTo(1);
    }

    @Test
    void aKilledScansLeaseOutlastsItsDeadlineByAMinuteAtMost() {
        boolean[] dead = {false};
        Interceptor killer = call -> {
            dead[0] |= call.is(Call.Kind.READ_CLUSTER);
            if (dead[0]) {
                throw new Killed();
            }
            return call.send();
        };
        assertThatThrownBy(() -> simulation.scan(
                        killer.around(simulation.ports()), simulation.settings(), simulation.invocation()))
                .isInstanceOf(Killed.class);

        simulation.pass(Simulation.INVOCATION_TIME);
        assertThat(simulation.scan()).isInstanceOf(ScanResult.Yielded.class);
        simulation.pass(ofMinutes(1));
        assertThat(simulation.scan()).isInstanceOf(ScanResult.Completed.class);
    }

    @Test
    void aScanThatFailsReleasesItsLease() {
        intercept(Interceptor.once(Call.Kind.READ_CLUSTER, Call::timedOut));
        assertThatThrownBy(simulation::scan).isInstanceOf(ServiceException.class);

        assertThat(simulation.scan()).isInstanceOf(ScanResult.Completed.class);
    }

    @Test
    void aScanNearItsDeadlineSavesItsProgressAndReportsSkippedWork() {
        givenASpareNode();
        simulation.group("other", 0, 5);
        simulation.group("third", 0, 5);
        simulation.replicaSet("shop/first").selecting("pool", "other").replicas(1);
        simulation.replicaSet("shop/second").selecting("pool", "third").replicas(1);
        simulation.pass(ofSeconds(2));
        intercept(Interceptor.once(Call.Kind.RESIZE, call -> {
            simulation.pass(Simulation.INVOCATION_TIME.minusSeconds(4));
            return call.send();
        }));
        ScanResult.Completed nearDeadline = scan();

        assertThat(actions(Action.Kind.GREW)).hasSize(1);
        assertThat(nearDeadline.notices()).extracting(Reason::code).contains(ReasonCode.OUT_OF_TIME);
        assertThat(simulation.store().state().timers().unneeded()).hasSize(1);
        assertThat(simulation.store().state().lease()).isNull();
        assertThat(until(() -> actions(Action.Kind.GREW).size() == 2)).isLessThanOrEqualTo(ofSeconds(10));
    }

    @ParameterizedTest(name = "after a gap of {0} minutes the node has {1} more")
    @CsvSource({"3, 2", "6, 10"})
    void aLongGapBetweenScansRestartsTheUnneededTimer(int gap, long minutesLeft) {
        simulation.set(ScaleDownOptions.UNNEEDED_TIME, "10m");
        givenASpareNode();
        simulation.run(ofMinutes(5));
        simulation.pass(ofMinutes(gap));

        assertThat(minutesUntil(() -> isDraining(SPARE))).isEqualTo(minutesLeft);
    }

    @Test
    void oneScanWithAClockADayAheadDoesNotDelayARemoval() {
        simulation.set(ScaleDownOptions.UNNEEDED_TIME, "10m");
        givenASpareNode();
        Invocation wrong = simulation.invocation();
        simulation.scan(
                simulation.ports(),
                simulation.settings(),
                new Invocation(
                        wrong.id(), wrong.mode(), Clock.offset(wrong.clock(), Duration.ofHours(24)), wrong.deadline()));

        assertThat(minutesUntil(this::hasTerminated)).isEqualTo(10);
    }

    @Test
    void theCandidateTaintIsTakenOffANodeThatIsNeededAgain() {
        simulation.set(ScaleDownOptions.UNNEEDED_TIME, "10m");
        givenASpareNode();
        until(() -> node(SPARE).hasTaint(WellKnownTaints.DELETION_CANDIDATE));
        givenPendingPods(1);

        assertThat(until(() -> !isMarked(SPARE))).isLessThanOrEqualTo(ofMinutes(1));
    }

    @Test
    void timeFrozenAfterTheReadsCountsAsAGapBetweenScans() {
        simulation.set(ScaleDownOptions.UNNEEDED_TIME, "10m");
        givenASpareNode();
        scan();
        intercept(Interceptor.once(Call.Kind.LIST_GROUPS, call -> {
            Object listing = call.send();
            // After two minutes the scan would read again.
            simulation.pass(ofSeconds(110));
            return listing;
        }));
        scan();
        simulation.pass(ofMinutes(4));

        assertThat(minutesUntil(() -> isDraining(SPARE))).isEqualTo(10);
    }
}
