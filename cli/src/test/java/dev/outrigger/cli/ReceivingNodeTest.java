package dev.outrigger.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ReceivingNodeTest {
    private static final String CASE = "src/test/resources/foreign-pod-blamed/";

    @Test
    void explainSaysThatANodeStaysForAnothersPods() {
        Run explain =
                Run.of("explain", "node/n2", "--snapshot", CASE + "cluster.yaml", "--config", CASE + "config.yaml");

        assertThat(explain.prose()).contains("stays to receive the pods of n1");
    }
}
