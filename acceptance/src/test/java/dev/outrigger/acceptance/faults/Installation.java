package dev.outrigger.acceptance.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.acceptance.CommandLine;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.port.Deadline;
import dev.outrigger.engine.port.DocumentStore;
import dev.outrigger.store.file.FileDocumentStore;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.Relay;
import dev.outrigger.testbed.aws.AwsAccount;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.ControlPlane;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.cluster.Kubelet;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.TestNode;
import dev.outrigger.testbed.cluster.Workload;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.zip.GZIPInputStream;

/**
 * The real command line, with only the shipped RBAC, on a real control plane and one emulated Auto Scaling group. Every
 * scan is a new process, and is checked for leaks.
 */
final class Installation implements AutoCloseable {
    private static final String PASSWORD = "pod-password-" + UUID.randomUUID();
    private static final String SECRET_KEY = "secret-key-" + UUID.randomUUID();
    private static final Duration PERIOD = Duration.ofMinutes(1);
    /** A scan's deadline, and the minute by which its lease may outlast that. */
    private static final Duration LEASE = Duration.ofMinutes(3);

    private static final int KILLED = 137;

    /** How one scan ended. */
    record Run(int exitCode, String output, String errors) {
        boolean wasKilled() {
            return exitCode == KILLED;
        }

        JsonNode report() {
            assertThat(exitCode).as(errors).isZero();
            return Json.parse(output);
        }
    }

    final ControlPlane plane =
            ControlPlane.of(KubernetesVersion.NEWEST).withWorkloads().shared();
    final Admin admin = plane.admin();
    final Relay relay = new Relay(plane.server());

    private final String group = "general-" + UUID.randomUUID();
    private final AwsEmulator aws;
    private final Path folder;
    private final Kubelet kubelet;
    private volatile List<TestNode> machines = List.of();
    private volatile ChildProcess process;
    private Instant now = Instant.now();

    Installation(AwsEmulator aws, Path folder, int size) throws IOException {
        this.aws = aws;
        this.folder = folder;
        admin.apply(Programs.projectRoot().resolve("infra/rbac.yaml"));
        aws.account().createGroup(group, "m5.xlarge", 0, 10, size, Map.of());
        Files.writeString(folder.resolve("kubeconfig"), plane.kubeconfig(relay.address(), plane.outriggerToken()));
        Files.writeString(folder.resolve("config.yaml"), """
                provider: aws
                nodes: "0:10:%s"
                scaleDownUnneededTime: 0s
                nodeDeleteDelayAfterTaint: 0s
                """.formatted(group));
        followCloud();
        kubelet = new Kubelet(admin).machines(() -> machines);
        kubelet.sync();
        kubelet.start();
    }

    /** A workload whose environment holds a password that must show nowhere. */
    static Workload workload(String name, String cpu) {
        return Workload.named(name)
                .requests(cpu, "1Gi")
                .add("/spec/containers/0/env", "{name: PASSWORD, value: " + PASSWORD + "}");
    }

    int target() {
        return aws.account().desiredCapacity(group);
    }

    /** The names of the nodes whose instances run. */
    List<String> liveNodes() {
        return machines.stream().map(TestNode::name).toList();
    }

    /** The nodes that carry a taint, a cordon, an annotation or a label that no one but Outrigger would have put there. */
    List<String> markedNodes() {
        return admin.nodes().stream()
                .filter(node -> node.path("spec").has("taints")
                        || node.at("/spec/unschedulable").asBoolean()
                        || node.at("/metadata/annotations").has(Annotations.MARK)
                        || node.at("/metadata/labels").has("node.kubernetes.io/exclude-from-external-load-balancers"))
                .map(Admin::name)
                .toList();
    }

    /** Runs the next minute's scan to its end, or until a trap calls {@link #kill}. */
    Run scan() throws IOException {
        now = now.plus(PERIOD);
        Path output = CommandLine.output(folder);
        ProcessBuilder command = CommandLine.scan(folder, now);
        command.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
        command.environment().putAll(aws.environment());
        command.environment().put("AWS_SECRET_ACCESS_KEY", SECRET_KEY);
        try (ChildProcess started = ChildProcess.start(command)) {
            process = started;
            Run run = new Run(started.awaitExit(), Files.readString(output), started.output());
            assertNoLeak(run.output() + run.errors() + storedState());
            followCloud();
            return run;
        }
    }

    /** Scans minute by minute until the condition holds, for at most the five minutes that a removal may take. */
    List<JsonNode> scanUntil(BooleanSupplier condition) throws IOException {
        List<JsonNode> reports = new ArrayList<>();
        do {
            assertThat(reports).as("the scans' reports").hasSizeLessThan(6);
            reports.add(scan().report());
        } while (!condition.getAsBoolean());
        return reports;
    }

    /** Sends SIGKILL to the scan that is running. */
    void kill() {
        process.close();
    }

    void outwaitLease() {
        now = now.plus(LEASE).minus(PERIOD).plusSeconds(1);
    }

    private void followCloud() {
        machines = aws.account().providerIds(group).stream()
                .map(id -> TestNode.named(id.substring(id.lastIndexOf('/') + 1))
                        .providerId(id)
                        .zone(AwsAccount.ZONE))
                .sorted(Comparator.comparing(TestNode::name))
                .toList();
    }

    private String storedState() throws IOException {
        Optional<DocumentStore.Document> document =
                new FileDocumentStore(folder.resolve("state")).read(Deadline.after(PERIOD));
        try (InputStream json = new GZIPInputStream(
                new ByteArrayInputStream(document.orElseThrow().bytes()))) {
            return new String(json.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private void assertNoLeak(String text) {
        assertThat(text).doesNotContain(PASSWORD, SECRET_KEY, plane.outriggerToken());
    }

    @Override
    public void close() throws IOException {
        kubelet.close();
        relay.close();
        assertNoLeak(admin.list("/api/v1/events") + " " + admin.list("/api/v1/configmaps") + admin.nodes());
    }
}
