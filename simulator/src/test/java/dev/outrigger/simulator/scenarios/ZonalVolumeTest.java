package dev.outrigger.simulator.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.SimulatedInstance;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.faults.Call;
import dev.outrigger.simulator.faults.Interceptor;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A pod whose volume is in one zone of a group that spans three, each with one full node. */
class ZonalVolumeTest extends DefaultScenario {
    @ParameterizedTest(name = "in {0}, it takes {1} launches")
    @CsvSource({"zone-a, 1", "zone-b, 2", "zone-c, 3"})
    void itGetsItsNodeAndTheOthersGoAgain(String zone, int launches) {
        givenFullNodes(general, 3);
        TestWorkload database = databaseIn(zone);

        assertThat(minutesUntil(() -> database.readyPods() == 1)).isLessThanOrEqualTo(2L * launches);
        simulation.run(Duration.ofHours(1));

        assertThat(launches()).as(trace()).hasSize(launches);
        assertThat(general.target()).isEqualTo(4);
        assertThat(reasonsGiven()).doesNotContain(ReasonCode.NODES_NOT_USED);
        assertThat(simulation.timeline().events(CloudEvent.Terminating.class))
                .allMatch(terminating -> terminating.cause() == CloudEvent.Cause.TERMINATED_BY_OUTRIGGER);
    }

    @ParameterizedTest(name = "in {0}")
    @ValueSource(strings = {"zone-a", "zone-b", "zone-c"})
    void withLaunchesByZoneItTakesOne(String zone) {
        givenFullNodes(general.launchingByZone(), 3);
        TestWorkload database = databaseIn(zone);

        assertThat(minutesUntil(() -> database.readyPods() == 1)).isLessThanOrEqualTo(2);
        simulation.run(Duration.ofHours(1));

        assertThat(zonesOfLaunches()).as(trace()).containsExactly(zone);
    }

    @Test
    void aGroupThatIsNotRebalancedGrowsInOneZoneAlone() {
        givenFullNodes(general.launchingByZone().withoutRebalancing(), 4);
        TestWorkload database = databaseIn("zone-a").replicas(4);

        until(() -> database.readyPods() == 4);

        assertThat(zonesOfLaunches()).as(trace()).containsExactly("zone-a", "zone-a", "zone-a", "zone-a");
    }

    @Test
    void aRebalancedGroupFillsItsEmptierZonesFirst() {
        givenFullNodes(general.launchingByZone(), 4);
        TestWorkload database = databaseIn("zone-a");

        assertThat(minutesUntil(() -> database.readyPods() == 1)).isLessThanOrEqualTo(2);

        assertThat(zonesOfLaunches()).as(trace()).containsExactly("zone-b", "zone-c", "zone-a");
    }

    @Test
    void aShortageHoldsBackItsZoneAloneAndEndsByItself() {
        givenFullNodes(general.launchingByZone().withoutRebalancing(), 3);
        general.withoutCapacityIn("zone-a");
        TestWorkload blocked = databaseIn("zone-a");
        TestWorkload other = databaseIn("zone-c");

        assertThat(minutesUntil(() -> other.readyPods() == 1)).isLessThanOrEqualTo(2);
        assertThat(reasonsGiven()).contains(ReasonCode.GROUP_BACKOFF);
        general.clearFaults();
        until(() -> blocked.readyPods() == 1);

        assertThat(zonesOfLaunches()).as(trace()).containsExactly("zone-c", "zone-a");
    }

    @Test
    void withoutThePermissionTheTargetIsRaisedInstead() {
        givenFullNodes(general.launchingByZone().denyZoneLaunches(), 3);
        TestWorkload database = databaseIn("zone-b");

        assertThat(minutesUntil(() -> database.readyPods() == 1)).isLessThanOrEqualTo(4);

        assertThat(reasonsGiven()).contains(ReasonCode.CHANGE_DENIED);
    }

    @Test
    void aLostAnswerLaunchesNothingTwice() {
        givenFullNodes(general.launchingByZone().withoutRebalancing(), 3);
        intercept(Interceptor.once(Call.Kind.LAUNCH_IN_ZONE, call -> {
            Object unused = call.send();
            return call.timedOut();
        }));
        TestWorkload first = databaseIn("zone-b");
        TestWorkload second = databaseIn("zone-c");

        until(() -> first.readyPods() + second.readyPods() == 2);

        assertThat(zonesOfLaunches()).as(trace()).containsExactlyInAnyOrder("zone-b", "zone-c");
    }

    private void givenFullNodes(TestGroup group, int count) {
        group.inZones("zone-a", "zone-b", "zone-c").withNodes(count);
        simulation.place(
                simulation.replicaSet("shop/anchor").requests("3900m", "1Gi"),
                group.nodes().stream().map(SimulatedNode::name).toArray(String[]::new));
    }

    private TestWorkload databaseIn(String zone) {
        return simulation
                .statefulSet("shop/db-" + zone)
                .requests("3", "1Gi")
                .withVolumesIn(zone)
                .replicas(1);
    }

    private List<String> zonesOfLaunches() {
        return launches().stream().map(SimulatedInstance::zone).toList();
    }

    @Test
    void aSpreadThatAllowsOnlyAZoneWithAShortageLaunchesNothingElsewhere() {
        givenFullNodes(general.launchingByZone().withoutRebalancing(), 3);
        general.withoutCapacityIn("zone-a");

        TestWorkload web = simulation
                .replicaSet("shop/web")
                .requests("3", "1Gi")
                .spreadOverZones()
                .replicas(3);
        simulation.run(Duration.ofHours(1));

        assertThat(zonesOfLaunches()).as(trace()).containsExactlyInAnyOrder("zone-b", "zone-c");
        assertThat(web.readyPods()).isEqualTo(2);
    }

    @Test
    void theNodesInOtherZonesStayUntilThePodsZoneIsReached() {
        givenFullNodes(general, 3);
        simulation.set(ScaleDownOptions.UNNEEDED_TIME, "0s").set(ScaleDownOptions.DELAY_AFTER_ADD, "0s");
        TestWorkload database = databaseIn("zone-c");

        until(() -> database.readyPods() == 1);

        assertThat(zonesOfLaunches()).as(trace()).containsExactly("zone-a", "zone-b", "zone-c");
    }

    @Test
    void aTrialNodeGoesToThePodsZoneHoweverFullThatIs() {
        general.launchingByZone()
                .withoutRebalancing()
                .inZones("zone-a")
                .withNodes(2)
                .inZones("zone-a", "zone-b", "zone-c");
        for (SimulatedNode node : general.nodes()) {
            simulation.place(simulation.barePods("shop/on-" + node.name()), node.name());
            edit(node.name(), List.of(Taint.parse("example.com/maintenance:NoSchedule")), false, Labels.NONE);
        }
        TestWorkload database = databaseIn("zone-a");

        until(() -> database.readyPods() == 1);

        assertThat(zonesOfLaunches()).as(trace()).containsExactly("zone-a");
    }
}
