package dev.outrigger.acceptance.benchmark;

import com.google.errorprone.annotations.FormatMethod;
import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.plan.Engine;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.state.State;
import dev.outrigger.kubernetes.Snapshots;
import java.io.ByteArrayInputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Prints the CPU time of {@code decide} for one cluster with its GPUs as devices, and as a counted resource. Of 1,000 nodes with eight GPUs each, 7,000 GPUs are in use and 2,000 pods wait for one.
 */
public final class DeviceBenchmark {
    private static final Instant NOW = Instant.parse("2026-06-01T12:00:00Z");
    private static final int NODES = 1000;
    private static final int GPUS = 8;
    private static final int PENDING = 2000;
    private static final int WORKLOADS = 20;
    private static final int RUNS = 301;

    private final boolean withDevices;
    private final StringBuilder snapshot = new StringBuilder();

    private DeviceBenchmark(boolean withDevices) {
        this.withDevices = withDevices;
    }

    public static void main(String[] arguments) {
        List<Cluster> clusters = List.of(new DeviceBenchmark(false).cluster(), new DeviceBenchmark(true).cluster());
        GroupListing groups = GroupListing.of(List.of(NodeGroup.builder("gpu", 0, 5000, NODES)
                .instances(IntStream.range(0, NODES)
                        .mapToObj(node -> Instance.of("n" + node, "test://n" + node, Instance.State.LIVE))
                        .toList())
                .build()));
        long[][] nanoseconds = new long[2][RUNS];
        Plan[] plans = new Plan[2];
        // The two take turns, so that neither gains more from the JIT compiler.
        for (int run = 0; run < 2 * RUNS; run++) {
            long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            plans[run % 2] = Engine.decide(clusters.get(run % 2), groups, State.EMPTY, Settings.DEFAULTS, NOW);
            nanoseconds[run % 2][run / 2] = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before;
        }
        System.out.println("| GPUs | Median CPU ms | Nodes added |\n|---|---|---|");
        for (int kind = 0; kind < 2; kind++) {
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %.0f | %d |%n",
                    kind == 0 ? "counted" : "devices",
                    Arrays.stream(nanoseconds[kind]).sorted().toArray()[RUNS / 2] / 1e6,
                    plans[kind].scaleUp().stream()
                            .mapToInt(resize -> resize.to() - resize.from())
                            .sum());
        }
    }

    private Cluster cluster() {
        if (withDevices) {
            add("""
                    {kind: DeviceClass, metadata: {name: gpu},
                      spec: {selectors: [{cel: {expression: "device.driver == 'gpu.nvidia.com'"}}]}}""");
        }
        for (int workload = 0; workload < WORKLOADS; workload++) {
            add("{kind: ReplicaSet, metadata: {name: app%d}, spec: {replicas: 450}}", workload);
            if (withDevices) {
                add(
                        "{kind: ResourceClaimTemplate, metadata: {name: app%d}, spec: {spec: %s}}",
                        workload, claimSpec(workload));
            }
        }
        for (int node = 0; node < NODES; node++) {
            addNode("n" + node);
            for (int gpu = 0; gpu < GPUS - 1; gpu++) {
                addPod("running-" + node + "-" + gpu, (node + gpu) % WORKLOADS, "n" + node, gpu);
            }
        }
        IntStream.range(0, PENDING).forEach(pod -> addPod("pending-" + pod, pod % WORKLOADS, "", 0));
        return Snapshots.read(
                        List.of("-"),
                        new ByteArrayInputStream(snapshot.toString().getBytes(StandardCharsets.UTF_8)))
                .cluster();
    }

    private void addNode(String name) {
        add("""
                {kind: Node, metadata: {name: %1$s, creationTimestamp: '2026-01-01T00:00:00Z', labels: {kubernetes.io/hostname: %1$s}},
                  spec: {providerID: 'test://%1$s'}, status: {allocatable: {cpu: 96, memory: 1000Gi, pods: 110%2$s},
                    conditions: [{type: Ready, status: 'True', lastTransitionTime: '2026-01-01T00:00:00Z'}]}}""", name, withDevices ? "" : ", nvidia.com/gpu: " + GPUS);
        if (withDevices) {
            add(
                    """
                    {kind: ResourceSlice, metadata: {name: %1$s}, spec: {driver: gpu.nvidia.com, nodeName: %1$s,
                      pool: {name: %1$s, generation: 1, resourceSliceCount: 1}, devices: %2$s}}""",
                    name,
                    IntStream.range(0, GPUS)
                            .mapToObj(gpu -> """
                            {name: gpu-%1$d, capacity: {memory: {value: 80Gi}},
                              attributes: {uuid: {string: %2$s-%1$d}, index: {int: %1$d}, productName: {string: H100}}}""".formatted(gpu, name))
                            .toList());
        }
    }

    private void addPod(String name, int workload, String node, int gpu) {
        add(
                """
                {kind: Pod, metadata: {name: %s, creationTimestamp: '2026-01-01T00:00:00Z',
                    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: app%d, controller: true}]},
                  spec: {nodeName: '%s', containers: [{name: main, resources: {requests: {cpu: %dm, memory: 16Gi%s}}}], resourceClaims: [%s]},
                  status: {resourceClaimStatuses: [%s], %s}}""",
                name,
                workload,
                node,
                4000 + 100 * workload,
                withDevices ? "" : ", nvidia.com/gpu: 1",
                withDevices ? "{name: gpu, resourceClaimTemplateName: app" + workload + "}" : "",
                withDevices ? "{name: gpu, resourceClaimName: " + name + "}" : "",
                node.isEmpty()
                        ? "phase: Pending, conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]"
                        : "phase: Running, conditions: [{type: Ready, status: 'True'}]");
        if (withDevices) {
            add(
                    "{kind: ResourceClaim, metadata: {name: %s}, spec: %s, status: {%s}}",
                    name, claimSpec(workload), node.isEmpty() ? "" : """
                            allocation: {devices: {results: [{request: gpu, driver: gpu.nvidia.com, pool: %1$s, device: gpu-%2$d}]},
                              nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [%1$s]}]}]}}""".formatted(node, gpu));
        }
    }

    private static String claimSpec(int workload) {
        return """
                {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu, selectors: [{cel: {expression:
                  "device.capacity['gpu.nvidia.com'].memory.isGreaterThan(quantity('%dGi'))"}}]}}]}}""".formatted(20 + workload);
    }

    @FormatMethod
    private void add(String yaml, Object... values) {
        snapshot.append(yaml.formatted(values)).append("\n---\n");
    }
}
