package dev.outrigger.simulator.scenarios;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.engine.scan.Undo;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.cluster.TestWorkload;
import dev.outrigger.simulator.faults.Call;
import dev.outrigger.simulator.faults.Interceptor;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Three nodes that are over half full, so that none is drained. The last is the least worth keeping. */
class SteeringTest extends DefaultScenario {
    private static final String LEAST_USED = "general-3";

    private final TestWorkload web = simulation.replicaSet("shop/web").requests("700m", "1Gi");

    @BeforeEach
    void givenThreeNodes() {
        general.withNodes(3);
        simulation.place(
                web,
                "general-1",
                "general-1",
                "general-1",
                "general-1",
                "general-2",
                "general-2",
                "general-2",
                "general-2",
                LEAST_USED,
                LEAST_USED,
                LEAST_USED);
        simulation.cluster().allowPatchingPods(true);
        simulation.run(ofMinutes(2));
    }

    @Test
    void aClusterInWhichNoPodChangesIsNotTouched() {
        simulation.run(ofHours(1));

        assertThat(simulation.timeline().events(ClusterEvent.NodeEdited.class)).isEmpty();
        assertThat(deletionCosts()).isEmpty();
    }

    @Test
    void scaleInEmptiesTheNodeWithNoEviction() {
        givenTurnover();

        web.replicas(8);
        until(this::hasTerminated);

        assertThat(terminatedNodes()).containsExactly(LEAST_USED);
        assertThat(evictions()).as(trace()).isEmpty();
    }

    @Test
    void newPodsAvoidTheNodeEvenWithoutThePermissionToPatchPods() {
        simulation.cluster().allowPatchingPods(false);
        givenTurnover();

        TestWorkload late =
                simulation.replicaSet("shop/late").requests("300m", "1Gi").replicas(2);
        simulation.pass(ofSeconds(10));

        assertThat(late.pods())
                .extracting(pod -> pod.node().orElseThrow().name())
                .doesNotContain(LEAST_USED);
        assertThat(reasonsGiven()).contains(ReasonCode.STEERED).doesNotContain(ReasonCode.CHANGE_DENIED);
    }

    @Test
    void aDeniedPermissionIsTriedOnceAnHour() {
        simulation.cluster().allowPatchingPods(false);
        List<Call> attempts = new ArrayList<>();
        intercept(Interceptor.on(Call.Kind.SET_DELETION_COST, call -> {
            attempts.add(call);
            return call.send();
        }));

        givenTurnover();
        simulation.run(ofMinutes(20));

        assertThat(attempts).hasSize(1);
    }

    @Test
    void aReplicaSetWithSomebodyElsesDeletionCostIsLeftAlone() {
        simulation.cluster().setDeletionCost(web.pods().get(0), -5);

        givenTurnover();

        assertThat(deletionCosts()).containsExactly(new DeletionCost(-5, false));
    }

    @Test
    void fullNodesAreNotTaintedBesideAGroupThatCostsNothing() {
        simulation.group("owned", 0, 0).priced(0);
        general.priced(0.2);

        web.replicas(15);
        simulation.run(ofMinutes(3));

        assertThat(general.nodes()).hasSize(3).noneMatch(node -> isMarked(node.name()));
    }

    static Stream<Arguments> endings() {
        return Stream.of(
                ending("the turnover stops", simulation -> simulation.run(ofMinutes(31))),
                ending(
                        "steering is switched off",
                        simulation ->
                                simulation.set(SavingOptions.STEERING, "false").scan()),
                ending(
                        "scale-down is switched off",
                        simulation -> simulation
                                .set(ScaleDownOptions.ENABLED, "false")
                                .scan()),
                ending("the state is lost", simulation -> {
                    simulation.store().lose();
                    simulation.scan();
                }),
                ending(
                        "the function stops acting",
                        simulation -> Undo.run(
                                simulation.ports().cluster(),
                                simulation.ports().store(),
                                simulation.settings(),
                                simulation.invocation())));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("endings")
    void theMarksComeOffWhen(String name, Consumer<Simulation> ending) {
        givenTurnover();
        assertThat(isMarked(LEAST_USED)).isTrue();
        assertThat(deletionCosts()).isNotEmpty();

        ending.accept(simulation);

        assertThat(general.nodes()).as(name).noneMatch(node -> isMarked(node.name()));
        assertThat(deletionCosts()).isEmpty();
    }

    private void givenTurnover() {
        simulation.place(simulation.replicaSet("shop/cron").requests("10m", "10Mi"), "general-1");
        simulation.run(ofMinutes(2));
    }

    private List<DeletionCost> deletionCosts() {
        return web.pods().stream()
                .map(pod -> pod.view().deletionCost())
                .filter(Objects::nonNull)
                .toList();
    }

    private static Arguments ending(String name, Consumer<Simulation> ending) {
        return Arguments.of(name, ending);
    }
}
