package dev.outrigger.simulator.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.cluster.TestWorkload;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;

/** How a cluster comes to rest. */
class SettlingTest extends DefaultScenario {
    @Test
    void thirtyOversizedNodesAreReplacedWithinTheHour() {
        general.size("4", "16Gi").priced(0.1);
        TestGroup small = simulation.group("small", 0, 50).size("9", "16Gi").priced(0.2);
        TestGroup large =
                simulation.group("large", 0, 50).size("16", "64Gi").priced(0.4).withNodes(30);
        simulation.place(
                simulation.replicaSet("shop/web").requests("9", "1Gi"),
                large.nodes().stream().map(SimulatedNode::name).toArray(String[]::new));
        simulation.set(SavingOptions.CONSOLIDATION, "true");

        long minutes = minutesUntil(() -> large.target() == 0);
        simulation.run(Duration.ofHours(1));

        assertThat(minutes).as(trace()).isLessThan(60);
        assertThat(launches()).hasSize(30);
        assertThat(evictions()).hasSize(30);
        assertThat(small.target()).isEqualTo(30);
    }

    @Test
    void aPassingDipEvictsNothing() {
        general.priced(0.1);
        TestGroup large =
                simulation.group("large", 0, 3).size("16", "64Gi").priced(0.23).withNodes(1);
        TestWorkload web = simulation.place(
                simulation.replicaSet("shop/web").requests("2", "1Gi"),
                Collections.nCopies(8, "large-1").toArray(String[]::new));
        simulation.set(SavingOptions.CONSOLIDATION, "true");
        simulation.run(Duration.ofMinutes(20));

        web.replicas(4);
        simulation.run(Duration.ofMinutes(20));
        web.replicas(8);
        simulation.run(Duration.ofHours(2));

        assertThat(reasonsGiven()).contains(ReasonCode.REPLACEMENT);
        assertThat(evictions()).as(trace()).isEmpty();
        assertThat(large.target()).isEqualTo(1);
    }

    @Test
    void thePodThatFewNodesSuitIsEvictedFirst() {
        general.labelled("disk", "fast").withNodes(2);
        simulation.group("plain", 1, 1).withNodes(1);
        simulation.place(simulation.replicaSet("shop/anchor").requests("2500m", "1Gi"), "general-1");
        simulation.place(simulation.replicaSet("shop/filler").requests("2800m", "1Gi"), "plain-1");
        simulation.place(simulation.replicaSet("shop/large").requests("1100m", "1Gi"), SPARE);
        simulation.place(
                simulation.replicaSet("shop/picky").requests("800m", "1Gi").selecting("disk", "fast"), SPARE);

        until(this::hasTerminated);

        assertThat(evictedWorkloads()).containsExactly("shop/picky", "shop/large");
        assertThat(launches()).as(trace()).isEmpty();
    }

    @Test
    void replacementsThatQueueForSlowDrainsAreNotCancelled() {
        general.priced(0.1);
        TestGroup large =
                simulation.group("large", 0, 10).size("5", "16Gi").priced(0.4).withNodes(10);
        simulation.place(
                simulation
                        .replicaSet("shop/web")
                        .requests("3", "1Gi")
                        .stopsIn(Duration.ofMinutes(6))
                        .template(pod -> pod.graceSeconds(600)),
                large.nodes().stream().map(SimulatedNode::name).toArray(String[]::new));
        simulation.set(SavingOptions.CONSOLIDATION, "true");

        until(() -> large.target() == 0);

        assertThat(launches()).as(trace()).hasSize(10);
    }
}
