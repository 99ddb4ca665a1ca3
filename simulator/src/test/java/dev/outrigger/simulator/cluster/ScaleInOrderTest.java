package dev.outrigger.simulator.cluster;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.simulator.Simulation;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The acceptance tests compare the whole order with the real controller's. */
class ScaleInOrderTest {
    private final Simulation simulation = new Simulation();
    private final TestWorkload web = simulation.replicaSet("shop/web");
    private List<SimulatedPod> pods;

    /** Two old pods share a node, and a young one is alone. */
    @BeforeEach
    void placePods() {
        simulation.group("general", 0, 5).withNodes(2);
        simulation.place(web, "general-1", "general-1");
        simulation.pass(ofMinutes(60));
        simulation.place(web, "general-2");
        simulation.pass(ofMinutes(1));
        pods = web.pods();
    }

    @Test
    void replicasThatShareANodeGoFirstAndAreCountedOnceForASync() {
        assertThat(scaledTo(1)).containsExactly(pods.get(2));
    }

    @Test
    void ofReplicasThatAreAloneTheYoungerGoes() {
        assertThat(scaledTo(2)).contains(pods.get(2));
        assertThat(scaledTo(1)).doesNotContain(pods.get(2));
    }

    @Test
    void aLowerDeletionCostOutranksBoth() {
        simulation.cluster().setDeletionCost(pods.get(2), -1);
        simulation.cluster().setDeletionCost(pods.get(0), 1);

        assertThat(scaledTo(1)).containsExactly(pods.get(0));
        assertThat(pods.get(0).view().deletionCost()).isEqualTo(new DeletionCost(1, false));
    }

    private List<SimulatedPod> scaledTo(int replicas) {
        web.replicas(replicas);
        simulation.pass(ofMinutes(1));
        return web.pods();
    }
}
