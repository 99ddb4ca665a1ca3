package dev.outrigger.cli;

import static dev.outrigger.cli.TestSnapshot.system;
import static dev.outrigger.engine.model.Annotations.DELETION_COST;
import static dev.outrigger.engine.model.Annotations.OUR_DELETION_COST;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.OfferingId;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.LaunchRequest;
import dev.outrigger.engine.ports.NodePools;
import dev.outrigger.groups.aws.AwsNodeGroups;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.aws.AwsReply;
import dev.outrigger.testbed.aws.FakeEks;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.Kubelet;
import dev.outrigger.testbed.cluster.TestNode;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The commands that read and change a live cluster. */
class LiveClusterTest extends LiveCluster {
    private static final String PDBS = "/apis/policy/v1/poddisruptionbudgets";

    /** One application pod on five 32-core nodes, each blocked by a kube-system pod, of which one has no controller. */
    @Test
    void scansShrinkTheClusterAsFixPredicts() throws IOException {
        Path config = group("pool", 5);
        String state = "dynamodb://outrigger/gke";
        AWS.account().createStateTable("outrigger");
        List<String> nodes = nodesOf("pool").stream().map(TestNode::name).toList();
        try (Kubelet kubelet = new Kubelet(admin).machines(() -> nodesOf("pool"))) {
            kubelet.sync();
            kubelet.start();
            spread(Workload.named("worker").namespace("default").requests("1", "1Gi"), nodes.subList(0, 1));
            spread(system("kube-dns"), nodes.subList(0, 2));
            spread(system("heapster"), nodes.subList(2, 3));
            spread(system("event-exporter"), nodes.subList(3, 4));
            admin.create(system("glbc").on(nodes.get(4)));
            Poll.until(
                    "every pod but one is adopted and all run",
                    () -> admin.pods().stream()
                            .allMatch(pod -> pod.at("/status/phase").asText().equals("Running")
                                    && (pod.at("/metadata/ownerReferences").isArray()
                                            || Admin.name(pod).equals("glbc"))));
            assertThat(verdicts(scan(config, state))).containsOnly("keep");

            Run fix = run("fix", "--config", config);
            assertThat(fix.prose()).contains("would free 3 nodes", "Up to 1 more can follow", "pod/glbc");
            assertThat(admin.list(PDBS)).isEmpty();
            kubectlApply(fix.output());
            Poll.until(
                    "the disruption controller allows one eviction under each PDB",
                    () -> admin.list(PDBS).stream()
                                    .filter(pdb ->
                                            pdb.at("/status/disruptionsAllowed").asInt() == 1)
                                    .count()
                            == 3);

            Poll.until(
                    "the plan agrees with the prediction",
                    () -> verdicts(run("plan", "--config", config, "-o", "json").json()),
                    verdicts -> Collections.frequency(verdicts, "unneeded") == 3);
            for (int scans = 0; scans < 60 && nodesOf("pool").size() > 1; scans++) {
                scan(config, state);
                Poll.until("the evicted pods are replaced", this::isSettled);
            }
            assertThat(nodesOf("pool")).extracting(TestNode::name).containsExactly(nodes.get(4));
            assertThat(admin.pods())
                    .hasSize(6)
                    .allMatch(pod -> pod.at("/spec/nodeName").asText().equals(nodes.get(4)));
            assertThat(Run.of("status", "--state", state, "--now", now).prose())
                    .contains("Last scan", "drain started " + nodes.get(2), "terminated " + nodes.get(3));
        }
    }

    @Test
    void aSnapshotReproducesThePlanAndHoldsNoEnvironment() {
        admin.create(
                TestNode.named("a").label("pool", "general"),
                TestNode.named("b").label("pool", "general"));
        admin.create(system("agent")
                .add("/spec/containers/0/env", "{name: PASSWORD, value: hunter2}")
                .on("a")
                .running());
        JsonNode live = Poll.until(
                "the server's cache has the pod",
                () -> run("plan", "-o", "json").json(),
                plan -> plan.toString().contains("NotReplicated"));

        String snapshot =
                Run.of("snapshot", "--kubeconfig", plane.outriggerKubeconfig()).output();

        assertThat(snapshot).doesNotContain("hunter2");
        assertThat(Run.fed(snapshot, "plan", "--snapshot", "-", "--now", now, "-o", "json")
                        .json())
                .isEqualTo(live);
    }

    @Test
    void doctorNamesAMissingPermissionAndItsFix() throws IOException {
        Path config = group("checked", 1);
        assertThat(run("doctor", "--config", config).out().replaceAll("\\s+", " "))
                .containsSubsequence("FAIL", "scaling", "match no node")
                .contains("next node of checked: from the provider (expected): resource cpu");
        nodesOf("checked").forEach(admin::create);
        Run passing = Poll.until(
                "the node is seen",
                () -> run("doctor", "--config", config, "--state", folder.resolve("state")),
                run -> run.code() == 0);
        assertThat(passing.prose()).contains("checks passed", "next node of checked: from", "resource cpu");

        admin.delete("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/outrigger-act");

        Run doctor = Poll.until("the permission is gone", () -> run("doctor"), run -> run.code() == 2);
        assertThat(doctor.out()).containsSubsequence("FAIL", "pods/eviction", "Fix: ", "rbac.yaml");
        assertThat(run("doctor", "--observe-only", "-o", "json")
                        .json()
                        .get("passed")
                        .asBoolean())
                .isTrue();
    }

    @Test
    void cleanupRemovesOurMarksAndOnlyWhenAskedThoseOfClusterAutoscaler() throws IOException {
        Path config = group("marked", 2);
        nodesOf("marked").forEach(node -> admin.create(node.taint("dedicated", "batch", "NoSchedule")));
        admin.create(TestNode.named("left").taint("ToBeDeletedByClusterAutoscaler", "1", "NoSchedule"));
        Poll.until("a scan marks the idle node", () -> {
            run("scan", "--config", config, "--state", folder.resolve("state")).output();
            return taints().contains("DeletionCandidateOfClusterAutoscaler");
        });
        Path unauthorized = Files.writeString(folder.resolve("kubeconfig"), plane.kubeconfig(plane.server(), "wrong"));

        assertThat(Run.of("cleanup", "--kubeconfig", unauthorized).code()).isEqualTo(2);
        assertThat(Run.of("cleanup", "--kubeconfig", plane.outriggerKubeconfig())
                        .output())
                .contains("removed Outrigger's mark");
        assertThat(taints()).containsExactlyInAnyOrder("dedicated", "dedicated", "ToBeDeletedByClusterAutoscaler");
        assertThat(admin.nodes().toString()).doesNotContain("\"outrigger.dev/mark");

        Run.of("cleanup", "--autoscaler-taints", "--kubeconfig", plane.outriggerKubeconfig())
                .output();
        assertThat(taints()).containsExactly("dedicated", "dedicated");
    }

    @Test
    void cleanupListsWhatNodePoolsLeaveAndTerminatesNothing() throws IOException {
        FakeEks eks = new FakeEks(AWS, "leaving", "m5");
        Path config = Files.writeString(folder.resolve("pools.yaml"), """
                provider: aws
                clusterName: leaving
                nodePools: [{name: shop, aws: {instanceProfile: %s}}]
                """.formatted(eks.instanceProfile()));
        Settings settings = Configuration.read(config);
        try (AwsNodeGroups provider = AwsNodeGroups.create(settings, sdk -> {})) {
            NodePools pools = provider.pools().orElseThrow();
            Deadline deadline = Deadline.after(Duration.ofMinutes(1));
            LaunchRequest request = new LaunchRequest(
                    settings.get(ProviderOptions.NODE_POOLS).get(0),
                    "token",
                    2,
                    List.of(new OfferingId("m5.large", "us-east-1a", "spot")),
                    Labels.NONE,
                    "",
                    "");
            pools.launch(List.of(pools.prepare(request, deadline)), deadline);
            pools.terminate(pools.instancesOf("shop", deadline).get(0), deadline);
        }

        String output = Run.of("cleanup", "--config", config, "--kubeconfig", plane.outriggerKubeconfig())
                .output();

        assertThat(eks.fleets().running()).hasSize(1);
        assertThat(output)
                .containsOnlyOnce("instance i-")
                .contains(
                        eks.fleets().running().get(0).id() + " of node pool shop",
                        "launch template outrigger-leaving-");
    }

    @Test
    void cleanupRemovesOurDeletionCostsAndNeedsThePermissionOnlyForThem() {
        admin.create(Workload.named("theirs").annotation(DELETION_COST, "7"));
        Poll.until(
                "the pod shows",
                () -> Run.of("snapshot", "--kubeconfig", plane.outriggerKubeconfig())
                        .out()
                        .contains("theirs"));
        assertThat(cleanup().output()).contains("nothing to remove");

        admin.create(
                Workload.named("overwritten").annotation(DELETION_COST, "8").annotation(OUR_DELETION_COST, "-5"),
                Workload.named("ours").annotation(DELETION_COST, "-5").annotation(OUR_DELETION_COST, "-5"));
        Run denied =
                Poll.until("cleanup finds both", this::cleanup, run -> run.err().contains("2 changes failed"));
        assertThat(denied.code()).isEqualTo(2);
        assertThat(denied.err()).contains("infra/rbac-steer.yaml");

        admin.apply(Programs.projectRoot().resolve("infra/rbac-steer.yaml"));
        Poll.until("the permission takes effect", () -> cleanup().code() == 0);
        assertThat(admin.pods())
                .map(pod -> Admin.name(pod) + " "
                        + pod.at("/metadata/annotations").valueStream().toList())
                .containsExactly("ours []", "overwritten [\"8\"]", "theirs [\"7\"]");
    }

    @Test
    void aScanThatLacksAPermissionStillReportsAndThenExitsWithTwo() throws IOException {
        Path config = group("refused", 1);
        nodesOf("refused").forEach(admin::create);
        admin.create(Workload.named("first")
                .requests("20", "1Gi")
                .on(nodesOf("refused").get(0).name())
                .running());
        admin.create(Workload.named("second").requests("20", "1Gi"));
        AWS.proxy().always("SetDesiredCapacity", (call, forward) -> AwsReply.denied(call));

        Run scan = Poll.until(
                "a scan tries to grow the group",
                () -> run("scan", "--config", config, "--state", folder.resolve("state")),
                run -> run.code() != 0);

        assertThat(scan.code()).isEqualTo(2);
        assertThat(scan.out()).containsSubsequence("Actions taken", "growth failed");
        assertThat(scan.err()).contains("growth failed for refused", "SetDesiredCapacity");
    }

    private Run cleanup() {
        return Run.of("cleanup", "--kubeconfig", plane.outriggerKubeconfig());
    }

    private List<String> taints() {
        return admin.nodes().stream()
                .flatMap(node -> node.at("/spec/taints").findValuesAsText("key").stream())
                .toList();
    }

    private Path group(String name, int size) throws IOException {
        AWS.account().createGroup(name, "m5.8xlarge", 1, 10, size, Map.of());
        return Files.writeString(
                folder.resolve("config.yaml"),
                "{provider: aws, nodes: '1:10:" + name + "', scaleDownUnneededTime: 2m}");
    }

    /** Binds one pod to each node, for a ReplicaSet to adopt. */
    private void spread(Workload workload, List<String> nodes) {
        JsonNode replicaSet = workload.replicaSet(nodes.size());
        String name = workload.name();
        nodes.forEach(node ->
                admin.create(workload.set("/metadata/name", name + "-" + node).on(node)));
        admin.create(replicaSet);
    }

    private boolean isSettled() {
        List<JsonNode> pods = admin.pods();
        return pods.size() == 6
                && pods.stream()
                        .allMatch(pod -> pod.at("/status/phase").asText().equals("Running")
                                && pod.at("/metadata/deletionTimestamp").isMissingNode());
    }

    private void kubectlApply(String manifests) throws IOException {
        Path file = Files.writeString(folder.resolve("fix.yaml"), manifests);
        ProcessBuilder command = ChildProcess.command(
                        Programs.installed("kubernetes-1.34", "kubectl"),
                        List.of("--kubeconfig=" + plane.adminKubeconfig(), "--cache-dir=" + folder, "apply", "-f", "-"))
                .redirectInput(file.toFile());
        try (ChildProcess kubectl = ChildProcess.start(command)) {
            assertThat(kubectl.awaitExit()).as(kubectl.output()).isZero();
        }
    }

    private static List<String> verdicts(JsonNode report) {
        return report.get("nodes").findValuesAsText("verdict");
    }
}
