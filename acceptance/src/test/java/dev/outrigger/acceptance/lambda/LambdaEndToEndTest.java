package dev.outrigger.acceptance.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.acceptance.CommandLine;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.ControlPlane;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the packaged zip in the real runtime client, against a real API server and scheduler with only the shipped RBAC.
 * Each step is a new process, so state passes between steps only through DynamoDB.
 */
class LambdaEndToEndTest {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final String CONFIGURATION = """
            scaleDownUnneededTime: 4s
            scaleDownDelayAfterAdd: 0s
            scaleDownDelayAfterDelete: 0s
            nodeDeleteDelayAfterTaint: 0s
            """;
    private static final String DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments/";
    private static final String SCAN_NOW = "{}";
    private static final int SDK_ATTEMPTS = 4;

    @TempDir
    Path folder;

    private EksCluster cluster;
    private Admin admin;
    private DeployedStack deployed;

    @Test
    void growsDrainsShrinksToZeroAndGrowsAgain() throws IOException {
        growAndDrain(KubernetesVersion.NEWEST, () -> {
            theGroupShrinksToZeroThoughItsLastNodeIsTainted();
            theGroupGrowsFromZeroForPodsThatDoNotTolerateThatTaint();
        });
    }

    @Test
    void growsAndDrainsOnTheOldestKubernetes() throws IOException {
        growAndDrain(KubernetesVersion.OLDEST, () -> {});
    }

    private void growAndDrain(KubernetesVersion version, Runnable afterwards) throws IOException {
        String name = version.name().toLowerCase(Locale.ROOT);
        try (EksCluster started =
                new EksCluster(AWS, name, ControlPlane.of(version).withWorkloads())) {
            cluster = started;
            admin = started.admin();
            // A taint on a node younger than five minutes is treated as part of the group's template.
            started.setRegistrationTime(
                    started.instances().get(0), Instant.now().minus(Duration.ofHours(2)));
            started.runPods();
            AWS.manageByEks(cluster.group, name);
            AWS.account().updateGroup(cluster.group, Map.of("MinSize", "0", "DesiredCapacity", "1"));
            deployed = new DeployedStack(
                    AWS, "outrigger-" + name, Map.of("ClusterName", name, "Configuration", CONFIGURATION));
            cluster.admit(deployed.stack());
            givenAFullNodeAndTwoPendingPods();

            aDryRunAndANewStackChangeNothing();

            deployed.update(Map.of("Mode", "act"));
            cluster.admit(deployed.stack());
            theScheduleGrowsTheGroupAndThePodsAreBound();
            String idle = givenANodeWithOneSmallPodLeft();
            theIdleNodeWaitsOutItsTimer(idle);
            aThrottledLookUpEvictsNothing(idle);
            theIdleNodeIsDrainedAndItsInstanceIsTerminated(idle);
            theCommandLineReadsAllThatFromTheHistory(name, idle);
            afterwards.run();

            IamRequests.assertAllowed(AWS.proxy().calls(), deployed.stack(), cluster);
        }
    }

    private void theCommandLineReadsAllThatFromTheHistory(String name, String idle) throws IOException {
        ProcessBuilder history = CommandLine.in(
                folder,
                List.of(
                        "history",
                        "--output=json",
                        "--state=dynamodb://" + deployed.stack().output("Table") + "/" + name));
        history.environment().putAll(AWS.environment());
        try (ChildProcess process = ChildProcess.start(history)) {
            assertThat(process.awaitExit()).as(process::output).isZero();
        }
        List<JsonNode> entries = Stack.parse(Files.readString(CommandLine.output(folder)))
                .get("entries")
                .valueStream()
                .toList();

        assertThat(entries)
                .extracting(entry -> entry.path("kind").asText())
                .containsSubsequence("grew", "drainStarted", "podEvicted", "terminated");
        assertThat(entries.get(0).path("workloads").findValuesAsText("name"))
                .containsExactly("default/batch", "default/web");
        assertThat(entries)
                .filteredOn(entry -> entry.path("node").asText().equals(idle))
                .extracting(entry -> entry.path("reason").asText())
                .containsOnly("underused");
    }

    private void givenAFullNodeAndTwoPendingPods() {
        admin.create(Workload.named("base").requests("3", "1Gi").deployment(1));
        admin.awaitRunning("base", 1);
        for (String workload : List.of("web", "batch")) {
            admin.create(Workload.named(workload).requests("3", "1Gi").deployment(1));
            admin.awaitUnschedulable(workload, 1);
        }
    }

    private void aDryRunAndANewStackChangeNothing() {
        List<JsonNode> before = whatOutriggerMayWrite();
        try (EmulatedLambda function = deployed.start()) {
            JsonNode report = function.invoke("{\"dryRun\": true}");
            JsonNode trial = function.invoke("{\"dryRun\": true, \"settings\": {\"maxNodesTotal\": 2}}");

            assertThat(report.at("/scaleUp/0/to").asInt()).as(report::toString).isEqualTo(3);
            assertThat(trial.at("/scaleUp/0/to").asInt()).as(trial::toString).isEqualTo(2);
            assertThat(function.refusalOf("{\"dryrun\": true}")).contains("unknown key dryrun");
            assertThat(AWS.proxy().actions()).allMatch(action -> action.matches(".*:(Describe|Get).*"));
            assertThat(deployed.storedItems()).isEmpty();
            assertThat(FunctionOutput.of(function.output()).metrics()).isEmpty();

            function.invoke(deployed.minute());

            assertThat(FunctionOutput.of(function.output()).events("wouldResize"))
                    .singleElement()
                    .matches(line -> line.get("to").asInt() == 3);
            assertThat(deployed.storedItems()).hasSize(1);
        }
        assertThat(AWS.account().desiredCapacity(cluster.group)).isEqualTo(1);
        assertThat(whatOutriggerMayWrite()).isEqualTo(before);
        IamRequests.assertAllowed(AWS.proxy().calls(), deployed.stack(), cluster);
    }

    private void theScheduleGrowsTheGroupAndThePodsAreBound() {
        // A tick scans when the unschedulable pods have changed since the last scan.
        admin.create(Workload.named("late")
                .requests("1100m", "1Gi")
                .nodeSelector("pool", "none")
                .deployment(1));
        admin.awaitUnschedulable("late", 1);

        deployed.invokeCold(deployed.minute());

        assertThat(AWS.account().desiredCapacity(cluster.group)).isEqualTo(3);
        cluster.followInstances();
        admin.awaitRunning("web", 1);
        admin.awaitRunning("batch", 1);
    }

    private String givenANodeWithOneSmallPodLeft() {
        String node = nodeOf("batch");
        admin.create(Workload.named("api")
                .requests("500m", "1Gi")
                .set("/spec/affinity", """
                nodeAffinity:
                  preferredDuringSchedulingIgnoredDuringExecution:
                  - {weight: 100, preference: {matchFields: [{key: metadata.name, operator: In, values: [%s]}]}}
                """.formatted(node))
                .deployment(1));
        assertThat(nodeOf("api")).isEqualTo(node);
        scaleToZero("batch");
        return node;
    }

    private void theIdleNodeWaitsOutItsTimer(String idle) {
        JsonNode report = deployed.invokeCold(SCAN_NOW);

        JsonNode node = report.get("nodes")
                .valueStream()
                .filter(each -> each.get("name").asText().equals(idle))
                .findFirst()
                .orElseThrow();
        assertThat(node.get("verdict").asText()).as(report::toString).isEqualTo("unneeded");
        Instant due = Instant.parse(node.get("dueAt").asText());
        Poll.until("the timer has run out", () -> Instant.now().isAfter(due));
    }

    /** The next step's first scan starts the removal, which shows that the timer kept running. */
    private void aThrottledLookUpEvictsNothing(String idle) {
        AWS.proxy().throttle("DescribeNodegroup", SDK_ATTEMPTS);

        JsonNode report = deployed.invokeCold(SCAN_NOW);

        assertThat(report.toString()).contains("DescribeNodegroup");
        assertThat(report.get("scaleDown")).isEmpty();
        assertThat(nodeOf("api")).isEqualTo(idle);
    }

    private void theIdleNodeIsDrainedAndItsInstanceIsTerminated(String idle) {
        List<String> others = cluster.instances().stream()
                .filter(instance -> !instance.equals(idle))
                .toList();

        JsonNode report = deployed.invokeCold(SCAN_NOW);

        assertThat(report.get("scaleDown").findValuesAsText("node"))
                .as(report::toString)
                .containsExactly(idle);
        Poll.until("the instance has ended", () -> {
            if (cluster.instances().contains(idle)) {
                deployed.invokeCold(deployed.minute());
            }
            return !cluster.instances().contains(idle);
        });
        assertThat(admin.pods())
                .as("the pods left before the node did")
                .noneMatch(pod -> pod.at("/spec/nodeName").asText().equals(idle));
        assertThat(cluster.instances()).containsExactlyInAnyOrderElementsOf(others);
        assertThat(AWS.account().desiredCapacity(cluster.group)).isEqualTo(2);
        assertThat(AWS.proxy().actions())
                .containsOnlyOnce("autoscaling:SetDesiredCapacity", "autoscaling:TerminateInstanceInAutoScalingGroup");
        assertThat(nodeOf("api")).isIn(others);
        cluster.followInstances();
    }

    private void theGroupShrinksToZeroThoughItsLastNodeIsTainted() {
        String last = nodeOf("base");
        try (EmulatedLambda function = deployed.start()) {
            scaleToZero("web");
            scaleToZero("api");
            scanUntilInstancesAre(List.of(last), function);

            admin.patch(
                    Admin.NODES + "/" + last, "spec: {taints: [{key: example.com/maintenance, effect: NoSchedule}]}");
            function.invoke(SCAN_NOW);
            scaleToZero("base");
            scanUntilInstancesAre(List.of(), function);
        }
        assertThat(AWS.account().desiredCapacity(cluster.group)).isZero();
        assertThat(admin.nodes()).isEmpty();
    }

    private void theGroupGrowsFromZeroForPodsThatDoNotTolerateThatTaint() {
        admin.patch(DEPLOYMENTS + "web", "spec: {replicas: 2}");
        admin.awaitUnschedulable("web", 2);

        JsonNode report = deployed.invokeCold(SCAN_NOW);

        assertThat(AWS.account().desiredCapacity(cluster.group))
                .as(report::toString)
                .isEqualTo(2);
        cluster.followInstances();
        admin.awaitRunning("web", 2);
    }

    private void scanUntilInstancesAre(List<String> wanted, EmulatedLambda function) {
        Poll.until(
                "the instances are " + wanted,
                () -> function.invoke(SCAN_NOW),
                report -> cluster.instances().equals(wanted));
        cluster.followInstances();
    }

    private void scaleToZero(String workload) {
        admin.patch(DEPLOYMENTS + workload, "spec: {replicas: 0}");
        admin.awaitRunning(workload, 0);
    }

    private String nodeOf(String workload) {
        return admin.awaitRunning(workload, 1).get(0).at("/spec/nodeName").asText();
    }

    private List<JsonNode> whatOutriggerMayWrite() {
        Stream<JsonNode> ours = Stream.of("/api/v1/events", "/api/v1/configmaps")
                .flatMap(path -> admin.list(path).stream())
                .filter(object -> object.toString().matches(".*(outrigger|cluster-autoscaler).*"));
        return Stream.of(admin.nodes().stream(), admin.pods().stream(), ours)
                .flatMap(objects -> objects)
                .toList();
    }
}
