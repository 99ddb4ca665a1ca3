package dev.outrigger.simulator.scenarios;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.faults.Call;
import dev.outrigger.simulator.faults.Interceptor;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A group listing is stale or incomplete, or a group's existing nodes differ from its new ones. */
class MisleadingViewTest extends Scenario {
    private static final Taint MAINTENANCE = Taint.parse("example.com/maintenance:NoSchedule");

    private final TestGroup other = simulation.group("other", 0, 10);

    @ParameterizedTest(name = "state lost: {0}")
    @ValueSource(booleans = {false, true})
    void aScaleUpMissingFromAStaleListingCountsTowardsTheNodeLimit(boolean stateLost) {
        simulation.set(GeneralOptions.MAX_NODES_TOTAL, "3").run(ofMinutes(5));
        GroupListing before = simulation.cloud().snapshot();
        TestWorkload passing = pendingIn(general, 2);
        simulation.run(ofSeconds(20));
        passing.replicas(0);
        if (stateLost) {
            simulation.store().lose();
        }
        pendingIn(other, 3);
        intercept(Interceptor.once(Call.Kind.LIST_GROUPS, call -> before));
        simulation.run(ofMinutes(1));

        assertThat(List.of(general.target(), other.target())).as(trace()).containsExactly(2, 1);
    }

    @Test
    void aScaleUpOfAnUnlistedGroupIsNotRepeatedAfterStateLoss() {
        givenPendingPods(2);
        simulation.scan();
        TestGroup grown = general.target() > 0 ? general : other;
        simulation.store().lose();
        intercept(Interceptor.once(Call.Kind.LIST_GROUPS, call -> without(grown)));
        simulation.run(ofMinutes(1));

        assertThat(general.target() + other.target()).as(trace()).isEqualTo(2);
    }

    @Test
    void anOutsideScaleUpOfAnUnlistedGroupCountsTowardsTheNodeLimit() {
        simulation.set(GeneralOptions.MAX_NODES_TOTAL, "3").run(ofMinutes(5));
        general.resize(2);
        pendingIn(other, 3);
        intercept(Interceptor.once(Call.Kind.LIST_GROUPS, call -> without(general)));
        simulation.run(ofMinutes(1));

        assertThat(other.target()).as(trace()).isEqualTo(1);
    }

    @Test
    void anUnreadableGroupBlocksTheOthersForTwoMinutesAndThenCountsAtItsLastCost() {
        general.priced(1);
        other.priced(1);
        givenASpareNode();
        simulation
                .set(ScaleDownOptions.ENABLED, "false")
                .set(SavingOptions.MAX_HOURLY_COST, "3")
                .run(ofMinutes(5));
        intercept(call -> call.is(Call.Kind.LIST_GROUPS)
                ? without(general)
                : call.is(Call.Kind.READ_GROUP) && call.subject().equals("general") ? call.throttled() : call.send());
        pendingIn(other, 3);

        assertThat(minutesUntil(() -> other.target() > 0)).isEqualTo(2);
        simulation.run(ofMinutes(5));
        assertThat(other.target()).as(trace()).isEqualTo(1);
    }

    @Test
    void nothingGrowsUnderASpendCapUntilEveryGroupWithNodesHasBeenListed() {
        general.priced(1).withNodes(2);
        other.priced(1);
        simulation.set(ScaleDownOptions.ENABLED, "false").set(SavingOptions.MAX_HOURLY_COST, "3");
        AtomicBoolean unlisted = new AtomicBoolean(true);
        intercept(Interceptor.on(Call.Kind.LIST_GROUPS, call -> unlisted.get() ? without(general) : call.send()));
        pendingIn(other, 3);

        simulation.run(ofMinutes(10));
        assertThat(other.target()).as(trace()).isZero();

        unlisted.set(false);
        simulation.run(ofMinutes(5));
        assertThat(other.target()).as(trace()).isOne();
    }

    @Test
    void aScaleUpIsNotRepeatedWhenSomeoneLowersTheGroupToTheTargetThatAnOldListingShows() {
        general.withNodes(1);
        GroupListing before = simulation.cloud().snapshot();
        pendingIn(general, 2);
        simulation.run(ofSeconds(20));
        simulation.store().lose();
        general.resize(1);
        intercept(Interceptor.once(Call.Kind.LIST_GROUPS, call -> before));
        simulation.scan();

        assertThat(general.target()).as(trace()).isEqualTo(1);
    }

    @Test
    void aTaintOnAGroupsOnlyNodeDoesNotDiscountItsUpcomingNodes() {
        givenSpareNodes(0);
        simulation.run(ofMinutes(10));
        general.resize(3);
        TestWorkload big = givenPendingPods(2);
        edit("general-1", List.of(MAINTENANCE), false, Labels.NONE);
        until(() -> big.readyPods() == 2);

        assertThat(other.target()).as(trace()).isZero();
    }

    @Test
    void anotherGroupGrowsOnceANewNodeHasTheSameUndeclaredTaint() {
        general.withUndeclaredTaint(MAINTENANCE.toString());
        givenSpareNodes(0);
        simulation.pass(ofMinutes(10));
        general.resize(3);
        givenPendingPods(2);

        assertThat(until(() -> other.target() == 2)).isLessThan(ofMinutes(2));
    }

    @Test
    void aCordonedNewNodeDoesNotBlockItsGroupForEver() {
        simulation.set(ScaleDownOptions.ENABLED, "false");
        TestWorkload big = pendingIn(general, 1);
        simulation.timeline().listen(event -> {
            if (event instanceof ClusterEvent.ReadinessChanged ready
                    && ready.node().name().equals("general-1")) {
                edit("general-1", List.of(), true, Labels.NONE);
            }
        });

        assertThat(minutesUntil(() -> big.readyPods() == 1)).as(trace()).isLessThan(60);
        assertThat(reasonsGiven()).contains(ReasonCode.NODES_NOT_USED);
    }

    @Test
    void aNodeThatWasNeverReadyDoesNotCountTowardsTheMinimum() {
        TestGroup least = simulation.group("least", 1, 5).withNodes(1).launching(BootOutcome.NEVER_READY);
        least.resize(2);
        until(() -> least.nodes().size() == 2);
        simulation.place(simulation.barePods("shop/stuck"), "least-2");
        simulation.run(ofMinutes(60));

        assertThat(terminated()).as(trace()).isEmpty();
    }

    private TestWorkload pendingIn(TestGroup group, int count) {
        TestWorkload pods = simulation
                .replicaSet("shop/" + group.name())
                .requests("3", "1Gi")
                .selecting(Group.POOL_LABEL, group.name())
                .replicas(count);
        simulation.pass(ofSeconds(2));
        return pods;
    }

    private GroupListing without(TestGroup missing) {
        return new GroupListing(
                List.of((missing.equals(general) ? other : general).view()),
                Map.of(missing.name(), "rate exceeded"),
                List.of());
    }
}
