package dev.outrigger.simulator.scenarios;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.faults.Call;
import dev.outrigger.simulator.faults.Interceptor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailedLaunchTest extends Scenario {
    @ParameterizedTest
    @ValueSource(strings = {"InsufficientInstanceCapacity", "VcpuLimitExceeded", "The image id does not exist"})
    void thePodsMoveToTheNextGroupInTheScanThatReadsTheFailure(String error) {
        TestGroup fallback = givenAFallback();
        general.failLaunches(error);
        TestWorkload big = givenPendingPods(2);
        until(() -> fallback.target() > 0);

        List<ScanResult.Completed> scans = scans().toList();
        assertThat(scans.stream().filter(scan -> scan.state().pool("general").backoff() != null))
                .hasSize(1);
        assertThat(simulation.store().state().pool("general").backoff().message())
                .contains(error);

        assertThat(until(() -> big.readyPods() == 2 && general.target() == 0)).isLessThan(ofMinutes(3));
        assertThat(fallback.target()).isEqualTo(2);
        assertThat(terminated()).isEmpty();
    }

    @Test
    void capacityThatArrivesJustBeforeItIsCancelledIsKept() {
        general.failLaunches("InsufficientInstanceCapacity");
        TestWorkload big = givenPendingPods(2);
        until(() -> general.target() == 2);
        intercept(Interceptor.once(Call.Kind.READ_GROUP, call -> {
            general.clearFaults();
            simulation.pass(Duration.ofSeconds(45));
            return call.send();
        }));
        until(() -> big.readyPods() == 2);

        assertThat(terminated()).as(trace()).isEmpty();
    }

    @Test
    void anInstanceThatNeverRegistersIsTerminatedAndThePodUsesAnotherGroup() {
        TestGroup fallback = givenAFallback();
        general.withNodes(3).launching(BootOutcome.NEVER_REGISTERS);
        givenPendingPods(4);

        assertThat(minutesUntil(this::hasTerminated)).isBetween(15L, 16L);
        assertThat(terminated())
                .singleElement()
                .matches(instance -> instance.node().isEmpty());
        simulation.run(ofMinutes(3));
        assertThat(List.of(general.target(), fallback.target())).containsExactly(3, 1);
    }

    @Test
    void anEmptyClusterRecoversFromAFirstInstanceThatNeverRegisters() {
        general.launching(BootOutcome.NEVER_REGISTERS);
        TestWorkload big = givenPendingPods(1);
        simulation.run(ofMinutes(5));
        general.clearFaults();

        assertThat(until(() -> big.readyPods() == 1 && general.target() == 1)).isLessThan(ofMinutes(30));
    }

    @Test
    void aNodeThatNeverBecomesReadyIsTerminatedAndThePodUsesAnotherGroup() {
        TestGroup fallback = givenAFallback();
        general.launching(BootOutcome.NEVER_READY);
        TestWorkload big = givenPendingPods(1);

        assertThat(minutesUntil(() -> big.readyPods() == 1)).isBetween(16L, 19L);
        assertThat(minutesUntil(this::hasTerminated)).isBetween(17L, 20L);
        assertThat(List.of(general.target(), fallback.target())).containsExactly(0, 1);
    }

    @Test
    void oneUnreadableGroupDoesNotStopTheOthers() {
        simulation.group("broken", 0, 5).withNodes(1);
        givenASpareNode();
        intercept(Interceptor.on(
                Call.Kind.LIST_GROUPS,
                call -> new GroupListing(List.of(general.view()), Map.of("broken", "AccessDenied"), List.of())));
        until(this::hasTerminated);
        assertThat(terminatedNodes()).containsExactly(SPARE);

        givenPendingPods(2);
        until(() -> general.target() == 2);
        assertThat(reasonsGiven()).contains(ReasonCode.GROUP_UNREADABLE);
    }

    @Test
    void aGroupThatRefusesToGrowIsPassedOver() {
        TestGroup fallback = givenAFallback();
        intercept(Interceptor.on(
                Call.Kind.RESIZE,
                call -> call.subject().equals("general") ? new Outcome.Refused("AccessDenied", false) : call.send()));
        givenPendingPods(1);

        assertThat(until(() -> fallback.target() == 1)).isLessThan(Duration.ofSeconds(30));
    }

    @Test
    void aGroupThatCannotBeReadAgainDoesNotStopTheOthers() {
        TestGroup other = simulation.group("other", 0, 5);
        simulation.run(ConsistencyDelay.LENGTH);
        simulation.replicaSet("shop/first").selecting("pool", "general").replicas(1);
        simulation.replicaSet("shop/second").selecting("pool", "other").replicas(1);
        intercept(Interceptor.on(
                Call.Kind.READ_GROUP, call -> call.subject().equals("general") ? call.timedOut() : call.send()));
        simulation.run(Duration.ofSeconds(20));

        assertThat(List.of(general.target(), other.target())).containsExactly(0, 1);
    }

    @Test
    void anInstanceThatRegistersAfterATimedOutTerminationIsKept() {
        simulation.set(ScaleUpOptions.MAX_NODE_PROVISION_TIME, "5m");
        general.withNodes(3).launching(BootOutcome.REGISTERS_LATE);
        intercept(Interceptor.on(Call.Kind.TERMINATE, Call::timedOut));
        TestWorkload big = givenPendingPods(4);
        until(() -> did(Action.Kind.TERMINATION_FAILED));
        simulation.run(ofMinutes(4));

        assertThat(big.readyPods()).isEqualTo(4);
        assertThat(simulation.store().state().removals()).isEmpty();
    }

    /** Adds a group with larger nodes, which the least-waste expander ranks second. */
    private TestGroup givenAFallback() {
        simulation.set(ScaleUpOptions.EXPANDER, "least-waste");
        return simulation.group("fallback", 0, 10).size("5", "32Gi");
    }

    @Test
    void anOrderThatFailsDuringABackOffStartsTheWaitAgain() {
        general.failLaunches("InsufficientInstanceCapacity");
        givenPendingPods(1);
        until(() -> did(Action.Kind.CAPACITY_CANCELLED));
        simulation.run(Duration.ofMinutes(3));

        general.resize(2);
        until(() -> actions(Action.Kind.CAPACITY_CANCELLED).size() == 2);

        assertThat(minutesUntil(() -> actions(Action.Kind.GREW).size() == 2))
                .as(trace())
                .isGreaterThanOrEqualTo(4);
    }

    @Test
    void podsThatFitBesideAnOrderWaitOutAShortFailureToReadItsGroup() {
        TestGroup fallback = givenAFallback();
        givenPendingPods(1);
        until(() -> general.target() == 1);
        TestWorkload small =
                simulation.replicaSet("shop/small").requests("500m", "1Gi").replicas(1);
        intercept(Interceptor.once(
                Call.Kind.LIST_GROUPS,
                call -> new GroupListing(List.of(fallback.view()), Map.of("general", "throttled"), List.of())));

        until(() -> small.readyPods() == 1);

        assertThat(fallback.target()).as(trace()).isZero();
    }

    @Test
    void aCancellationIsNotSentAfterAFreezeWithinTheDeadline() {
        general.failLaunches("InsufficientInstanceCapacity");
        TestWorkload big = givenPendingPods(2);
        until(() -> general.target() == 2);
        intercept(Interceptor.once(Call.Kind.READ_GROUP, call -> {
            Object unfilled = call.send();
            general.clearFaults();
            simulation.pass(Duration.ofSeconds(80));
            return unfilled;
        }));

        until(() -> big.readyPods() == 2);

        assertThat(terminated()).as(trace()).isEmpty();
        assertThat(actions(Action.Kind.POSTPONED))
                .anyMatch(action -> action.message().contains("the last check is more than 45 s old"));
    }

    @ParameterizedTest(name = "the cloud refuses expired requests: {0}")
    @ValueSource(booleans = {true, false})
    void aCancellationThatIsFrozenAfterItsLastCheckExpires(boolean enforced) {
        general.failLaunches("InsufficientInstanceCapacity");
        givenPendingPods(2);
        until(() -> general.target() == 2);
        intercept(Interceptor.once(Call.Kind.RESIZE, call -> {
            general.clearFaults();
            simulation.pass(ofMinutes(4));
            return enforced && call.hasExpired(Duration.ZERO) ? call.expired() : call.send();
        }));

        until(() -> !simulation.cluster().nodes().isEmpty());

        assertThat(terminated()).as(trace()).hasSize(enforced ? 0 : 2);
    }

    @Test
    void aCancellationWithNoAnswerIsAwaitedEvenIfSomeoneElseResizesTheGroup() {
        general.failLaunches("InsufficientInstanceCapacity");
        givenPendingPods(2);
        until(() -> general.target() == 2);
        intercept(Interceptor.once(Call.Kind.RESIZE, call -> {
            general.resize(4);
            return call.timedOut();
        }));
        until(() -> general.target() == 4);

        assertThat(until(() -> general.target() == 0)).isGreaterThanOrEqualTo(ConsistencyDelay.LATEST_EFFECT);
    }
}
