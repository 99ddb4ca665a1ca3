package dev.outrigger.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.cluster.Kubelet;
import dev.outrigger.testbed.cluster.TestBudget;
import dev.outrigger.testbed.cluster.TestNode;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Sleep, wake and consolidation, under the real scheduler and the real workload and disruption controllers. */
class LiveSavingTest extends LiveCluster {
    @Test
    void aClusterWithADnsBudgetSleepsToNoNodesAndComesBack() throws IOException {
        AWS.account().createGroup("sleepy", "m5.xlarge", 0, 5, 2, Map.of());
        Instant morning = now.plus(Duration.ofHours(8)).truncatedTo(ChronoUnit.SECONDS);
        Path config = configuration(
                "nodes: '0:5:sleepy', maxPodEvictionTime: 1m, schedules: [{nodeGroups: [sleepy], start: '2020-01-01', end: '"
                        + morning + "', max: 0}]");
        Workload dns = Workload.named("coredns").namespace("kube-system").requests("100m", "128Mi");
        Workload web = Workload.named("web").requests("3", "1Gi");
        try (Kubelet kubelet = new Kubelet(admin).machines(() -> machines("sleepy", "4", "16Gi"))) {
            kubelet.start();
            admin.create(dns.replicaSet(2));
            admin.create(web.replicaSet(2));
            admin.create(TestBudget.over("coredns").namespace("kube-system").minAvailable(1));
            admin.awaitRunning("coredns", 2);
            admin.awaitRunning("web", 2);

            scanUntil(config, () -> AWS.account().desiredCapacity("sleepy") == 0);
            Poll.until("no node is left", () -> admin.nodes().isEmpty());

            now = morning;
            scanUntil(config, () -> AWS.account().desiredCapacity("sleepy") == 2);
            admin.awaitRunning("coredns", 2);
            admin.awaitRunning("web", 2);
        }
    }

    private void scanUntil(Path config, BooleanSupplier done) {
        Poll.until("the scans have done their work", () -> {
            scan(config, folder.resolve("state"));
            return done.getAsBoolean();
        });
    }

    @Test
    void aLargeNodeIsReplacedByASmallerOne() throws IOException {
        String price = "k8s.io/cluster-autoscaler/node-template/autoscaling-options/hourlyprice";
        AWS.account().createGroup("large", "m5.8xlarge", 0, 5, 1, Map.of(price, "1.536"));
        AWS.account().createGroup("small", "m5.xlarge", 0, 5, 0, Map.of(price, "0.192"));
        Path config =
                configuration("nodes: ['0:5:large', '0:5:small'], consolidation: true, scaleDownUnneededTime: 2m");
        Workload web = Workload.named("web").requests("3", "1Gi");
        try (Kubelet kubelet = new Kubelet(admin)
                .machines(() -> Stream.concat(machines("large").stream(), machines("small", "4", "16Gi").stream())
                        .toList())) {
            kubelet.start();
            admin.create(web.replicaSet(1));
            admin.awaitRunning("web", 1);
            assertThat(run("plan", "--config", config, "-o", "json")
                            .json()
                            .at("/replacements/0")
                            .toString())
                    .contains("\"add\":{\"small\":1},\"hourlySaving\":1.344");

            scanUntil(config, () -> AWS.account().desiredCapacity("small") == 1);
            Poll.until("the new node registers", () -> admin.nodes().size() == 2);
            scanUntil(config, () -> AWS.account().desiredCapacity("large") == 0);

            admin.awaitRunning("web", 1);
            assertThat(machines("small"))
                    .extracting(TestNode::name)
                    .containsExactly(
                            admin.pods("web").get(0).at("/spec/nodeName").asText());
        }
    }

    private Path configuration(String entries) throws IOException {
        return Files.writeString(folder.resolve("config.yaml"), "{provider: aws, " + entries + "}");
    }
}
