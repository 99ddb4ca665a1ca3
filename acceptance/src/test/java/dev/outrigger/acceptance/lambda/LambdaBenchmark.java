package dev.outrigger.acceptance.lambda;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.FakeCollector;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.ControlPlane;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Prints the processor time and the memory that the packaged function takes, with and without priming, history and OTLP, and for each set of JVM flags. */
class LambdaBenchmark {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final int NODES = 100;
    private static final int PODS_ON_A_NODE = 30;
    private static final int WARM_SCANS = 10;
    private static final int QUIET_TICKS = 20;

    private record Variant(String flags, boolean primed, String configuration) {}

    @Test
    void measure() throws IOException {
        try (EksCluster cluster = new EksCluster(AWS, "prod", ControlPlane.of(KubernetesVersion.NEWEST));
                FakeCollector collector = new FakeCollector()) {
            populate(cluster);
            DeployedStack deployed = new DeployedStack(AWS, "outrigger", Map.of("ClusterName", cluster.name));
            cluster.admit(deployed.stack());
            String shipped = deployed.command().environment().get("JAVA_TOOL_OPTIONS");
            System.out.printf(
                    "Java %s; package %.1f MB%n",
                    Runtime.version(), Files.size(LambdaPackage.zip(deployed.stack())) / 1e6);
            System.out.println(
                    "| JVM flags | Primed | Configuration | Start, ms | First scan, ms | Warm scan, ms | Quiet tick, ms | Peak RSS, MiB |");
            for (Variant variant : List.of(
                    new Variant(shipped, true, "{}"),
                    new Variant(shipped, true, "historyDays: 0"),
                    new Variant(shipped, true, "otlpEndpoint: " + collector.endpoint()),
                    new Variant(shipped, false, "{}"),
                    new Variant("-XX:+UseSerialGC", true, "{}"))) {
                deployed.update(Map.of("Configuration", variant.configuration()));
                String figures =
                        run(deployed, variant).stream().map(String::valueOf).collect(Collectors.joining(" | "));
                System.out.printf(
                        "| `%s` | %s | `%s` | %s |%n",
                        variant.flags(), variant.primed() ? "yes" : "no", variant.configuration(), figures);
            }
        }
    }

    private static List<Long> run(DeployedStack deployed, Variant variant) throws IOException {
        ProcessBuilder command = deployed.command();
        command.environment().put("JAVA_TOOL_OPTIONS", variant.flags() + " -Xmx850m");
        String tick = DeployedStack.delivery(Stack.JSON.valueToTree(Map.of("MessageBody", """
                {"cluster": "prod", "startsMinute": false, "staleAt": "2999-01-01T00:00:00Z"}""")));
        try (SnapStartLambda function = new SnapStartLambda(command, variant.primed())) {
            ProcessHandle jvm = ProcessHandle.current()
                    .children()
                    .filter(child -> child.info().command().orElse("").endsWith("/java"))
                    .findFirst()
                    .orElseThrow();
            long start = cpuMillis(jvm);
            long first = meanCpuMillis(
                    jvm, 1, () -> assertThat(function.invoke("{}").get("nodes")).hasSize(NODES));
            long warm = meanCpuMillis(jvm, WARM_SCANS, () -> function.invoke("{}"));
            long quiet = meanCpuMillis(jvm, QUIET_TICKS, () -> function.invoke(tick));
            String peakKibibytes = Files.readString(Path.of("/proc/" + jvm.pid() + "/status"))
                    .replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1");
            return List.of(start, first, warm, quiet, Long.parseLong(peakKibibytes) / 1024);
        }
    }

    private static long meanCpuMillis(ProcessHandle jvm, int times, Runnable invocation) {
        long before = cpuMillis(jvm);
        IntStream.range(0, times).forEach(unused -> invocation.run());
        return (cpuMillis(jvm) - before) / times;
    }

    private static long cpuMillis(ProcessHandle jvm) {
        return jvm.info().totalCpuDuration().orElseThrow().toMillis();
    }

    private static void populate(EksCluster cluster) {
        AWS.account()
                .query(
                        "autoscaling",
                        "UpdateAutoScalingGroup",
                        Map.of(
                                "AutoScalingGroupName",
                                cluster.group,
                                "MaxSize",
                                "" + NODES,
                                "DesiredCapacity",
                                "" + NODES));
        cluster.followInstances();
        List<String> nodes = cluster.instances();
        for (int service = 0; service < PODS_ON_A_NODE; service++) {
            JsonNode owner =
                    cluster.admin().create(Workload.named("service-" + service).replicaSet(NODES));
            for (String node : nodes) {
                cluster.admin()
                        .create(Workload.named(Admin.name(owner) + "-" + node)
                                .label("app", Admin.name(owner))
                                .requests("50m", "100Mi")
                                .ownedBy(owner)
                                .on(node));
            }
        }
    }
}
