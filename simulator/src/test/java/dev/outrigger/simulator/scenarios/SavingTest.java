package dev.outrigger.simulator.scenarios;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.state.Action;
import dev.outrigger.simulator.cluster.Workload;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Sleep, wake and consolidation, from the first scan to the last. */
class SavingTest extends Scenario {
    @Test
    void aClusterSleepsToNoNodesWithItsDnsLastAndWakesAgain() {
        general.withNodes(3);
        Workload dns = world.place(
                world.replicaSet("kube-system/dns").requests("100m", "1Gi").minAvailable(1), "general-1", "general-2");
        Workload web = world.place(world.replicaSet("shop/web").requests("2500m", "1Gi"), "general-2", "general-3");
        sleepFromNowUntilNine(false);

        until(() -> general.target() == 0);
        assertThat(evictedWorkloads().get(0)).isEqualTo("shop/web");
        assertThat(evictedWorkloads()).last().isEqualTo("kube-system/dns");
        world.run(ofMinutes(20));
        assertThat(general.nodes()).isEmpty();

        until(() -> dns.readyPods() == 2 && web.readyPods() == 2);
        assertThat(general.nodes()).hasSize(2);
    }

    @Test
    void aWindowHoldsThoughNoInvocationSawItOpenOrClose() {
        world.use(world.settings()
                .overriddenBy(Map.of(
                        "schedules",
                        List.of(Map.of(
                                "nodeGroups", "general", "start", "0 10 * * *", "end", "0 12 * * *", "min", 2)))));
        scan();
        assertThat(general.target()).isZero();

        world.pass(ofHours(3));
        until(() -> general.nodes().size() == 2);

        world.pass(ofHours(3));
        assertThat(minutesUntil(() -> general.target() == 0)).isLessThan(15);
    }

    @Test
    void aBudgetKeepsItsNodeAwakeUntilTheWindowForcesIt() {
        general.withNodes(1);
        world.place(world.replicaSet("shop/web").requests("1", "1Gi").minAvailable(1), "general-1", "general-1");
        sleepFromNowUntilNine(false);
        world.run(ofMinutes(15));
        assertThat(evictions()).isEmpty();

        sleepFromNowUntilNine(true);
        until(this::hasEnded);
        assertThat(evictions()).as("all that the budget allows").hasSize(1);
    }

    @Test
    void aForcedWindowEndsANodeWhosePodsKeepComingBackOneByOne() {
        general.withNodes(1);
        world.place(
                world.statefulSet("shop/anywhere")
                        .tolerating("")
                        .maxUnavailable(1)
                        .startsIn(ofSeconds(90)),
                "general-1",
                "general-1",
                "general-1");
        sleepFromNowUntilNine(true);

        assertThat(minutesUntil(this::hasEnded)).as(story()).isLessThan(20);
    }

    @Test
    void aLargeNodeIsDrainedOnlyOnceItsReplacementIsReadyAndThenNothingMoves() {
        Workload web = givenAnOversizedNode();

        until(() -> !evictions().isEmpty());
        assertThat(general.nodes()).singleElement().matches(node -> node.view().ready());
        world.run(ofHours(2));
        assertThat(endedNodes()).containsExactly("large-1");
        assertThat(evictions()).hasSize(1);
        assertThat(web.readyPods()).isEqualTo(1);
    }

    @Test
    void aFailedLaunchCallsTheReplacementOff() {
        givenAnOversizedNode();
        general.failLaunches("no capacity");

        until(() -> did(Action.Kind.CAPACITY_CANCELLED));
        world.run(ofMinutes(20));
        assertThat(general.target()).isZero();
        assertThat(isMarked("large-1")).isFalse();
        assertThat(evictions()).isEmpty();
    }

    private void sleepFromNowUntilNine(boolean force) {
        world.use(world.settings()
                .overriddenBy(Map.of(
                        "schedules",
                        List.of(Map.of(
                                "nodeGroups",
                                "general",
                                "start",
                                "0 8 * * *",
                                "end",
                                "0 9 * * *",
                                "max",
                                0,
                                "force",
                                force)))));
    }
}
