package dev.outrigger.acceptance.scheduler;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.cluster.Workload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Device classes, slices and claims, in the states that drivers, the scheduler and the claim controller leave them in. */
final class RandomDevices {
    private static final String GPU = "gpu.example.com";
    private static final String NIC = "nic.example.com";

    private static final String CLASSES = """
            {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu},
              spec: {selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]}}
            ---
            {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: nic},
              spec: {selectors: [{cel: {expression: "device.driver == 'nic.example.com'"}}]}}
            ---
            {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: any}, spec: {}}
            """;

    private static final List<String> GPU_SELECTORS = List.of(
            "device.attributes['gpu.example.com'].model == 'small'",
            "device.attributes['gpu.example.com'].model in ['large', 'huge']",
            "device.attributes['gpu.example.com'].model.matches('^(sm|hu)')",
            "device.capacity['gpu.example.com'].memory.compareTo(quantity('24Gi')) >= 0",
            "device.capacity['gpu.example.com'].memory.isLessThan(quantity('25G'))",
            "device.attributes['gpu.example.com'].firmware.isGreaterThan(semver('1.9.0'))",
            "cel.bind(gpu, device.attributes['gpu.example.com'], gpu.index % 2 == 0 && gpu.firmware.major() < 2)",
            "device.attributes['gpu.example.com'].?shared.orValue(false)",
            "!has(device.attributes['other.example.com'].reserved)",
            "device.attributes['topology.example.com'].exists(name, name == 'root')");

    private final Random random;
    private final Admin admin;
    private final Map<String, List<String>> freeGpus = new HashMap<>();
    private final Map<String, List<String>> sharedByNamespace = new HashMap<>();
    private int made;

    RandomDevices(Random random, Admin admin) {
        this.random = random;
        this.admin = admin;
    }

    void createClassesAndSlices(List<String> nodes) {
        admin.apply(CLASSES);
        for (String node : nodes) {
            random.maybe(80, () -> publishGpus(node));
            random.maybe(40, () -> publish(NIC, node, "nodeName: " + node, 1, nics()));
        }
        random.maybe(
                50,
                () -> publish(
                        NIC,
                        "zonal",
                        "nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, values: [a]}]}]}"
                                .formatted(RandomNodes.ZONE),
                        1,
                        nics()));
    }

    /** Creates a pod on its node, with a GPU there if one is free. Later pods may share its claim. */
    JsonNode createHolding(Workload pod, String node) {
        List<String> free = freeGpus.getOrDefault(node, List.of());
        if (free.isEmpty()) {
            return admin.create(pod.json());
        }
        String claim = nextName();
        JsonNode created = admin.create(name(pod, "resourceClaimName: " + claim).json());
        admin.create(Json.parse(
                """
                {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: %1$s, namespace: %2$s},
                  spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}},
                  status: {reservedFor: [{resource: pods, name: %3$s, uid: %4$s}], allocation: {
                    devices: {results: [{request: gpu, driver: gpu.example.com, pool: %5$s, device: %6$s}]},
                    nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [%5$s]}]}]}}}}
                """.formatted(claim, namespace(pod), pod.name(), created.at("/metadata/uid"), node, free.remove(0))));
        shared(pod).add(claim);
        return created;
    }

    /** Creates a pending pod with a claim that it names, and sometimes with one from a template. */
    void createClaiming(Workload pod) {
        boolean fromTemplate = random.percent(50);
        if (!fromTemplate || random.percent(30)) {
            name(pod, "resourceClaimName: " + namedClaim(pod));
        }
        if (!fromTemplate) {
            admin.create(pod);
            return;
        }
        String template = nextName();
        String spec = claimSpec();
        admin.apply(
                "{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: %s, namespace: %s}, spec: {spec: %s}}"
                        .formatted(template, namespace(pod), spec));
        pod.add("/spec/resourceClaims", "{name: own, resourceClaimTemplateName: %s}".formatted(template))
                .add("/status/resourceClaimStatuses", "{name: own, resourceClaimName: %s}".formatted(template));
        JsonNode created = admin.create(pod.json());
        admin.apply("""
                {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: %s, metadata: {name: %s, namespace: %s,
                  ownerReferences: [{apiVersion: v1, kind: Pod, name: %s, uid: %s, controller: true}]}}
                """.formatted(spec, template, namespace(pod), pod.name(), created.at("/metadata/uid")));
    }

    private String namedClaim(Workload pod) {
        if (!shared(pod).isEmpty() && random.percent(25)) {
            return random.oneOf(shared(pod));
        }
        String name = nextName();
        admin.apply(
                "{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: %s, namespace: %s}, spec: %s}"
                        .formatted(name, namespace(pod), claimSpec()));
        shared(pod).add(name);
        return name;
    }

    private String claimSpec() {
        List<String> requests = IntStream.range(0, random.oneOf(List.of(1, 1, 2)))
                .mapToObj(index -> random.percent(75)
                        ? "{name: r%d, exactly: {%s}}".formatted(index, devices(12))
                        : "{name: r%d, firstAvailable: [{name: first, %s}, {name: second, %s}]}"
                                .formatted(index, devices(12), devices(0)))
                .toList();
        String constraint = random.percent(70)
                ? ""
                : "{matchAttribute: %s, requests: [%s]}"
                        .formatted(
                                random.oneOf(
                                        "topology.example.com/root",
                                        "gpu.example.com/model",
                                        "gpu.example.com/firmware"),
                                random.oneOf("", "", "r0"));
        return "{devices: {requests: %s, constraints: [%s]}}".formatted(requests, constraint);
    }

    /** Only a first subrequest asks for all devices. After one device of a later one, the scheduler of 1.34 goes on with the first subrequest's. */
    private String devices(int percentAll) {
        String deviceClass = random.percent(3) ? "missing" : random.oneOf("gpu", "gpu", "gpu", "nic", "any");
        String amount =
                random.percent(percentAll) ? "allocationMode: All" : "count: " + random.oneOf("1", "1", "1", "2", "3");
        String selector = deviceClass.equals("gpu") && random.percent(60)
                ? "{cel: {expression: \"%s\"}}".formatted(random.oneOf(GPU_SELECTORS))
                : "";
        return "deviceClassName: %s, %s, selectors: [%s]".formatted(deviceClass, amount, selector);
    }

    private void publishGpus(String node) {
        int count = random.between(1, 5);
        random.maybe(25, () -> publish(GPU, node, "nodeName: " + node, 1, List.of(gpu(7), gpu(8))));
        publish(
                GPU,
                node,
                "nodeName: " + node,
                2,
                IntStream.range(0, count).mapToObj(this::gpu).toList());
        freeGpus.put(
                node,
                new ArrayList<>(IntStream.range(0, count)
                        .mapToObj(index -> "gpu-" + index)
                        .toList()));
    }

    private String gpu(int index) {
        return "{name: gpu-%d, capacity: {memory: {value: %s}}, attributes: {index: {int: %d}, model: {string: %s}, firmware: {version: %s}%s%s}}"
                .formatted(
                        index,
                        random.oneOf("16Gi", "24Gi", "24576Mi", "80G"),
                        index,
                        random.oneOf("small", "small", "large", "huge"),
                        random.oneOf("1.9.0", "1.10.0", "2.0.0-rc.1"),
                        random.oneOf("", ", shared: {bool: true}"),
                        random.percent(80) ? ", " + root() : "");
    }

    private List<String> nics() {
        return IntStream.range(0, random.between(1, 2))
                .mapToObj(index -> "{name: nic-%d, attributes: {%s}}".formatted(index, root()))
                .toList();
    }

    private String root() {
        return "topology.example.com/root: {int: %d}".formatted(random.between(0, 1));
    }

    private void publish(String driver, String pool, String where, int generation, List<String> devices) {
        admin.apply("""
                {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: %s},
                  spec: {driver: %s, pool: {name: %s, generation: %d, resourceSliceCount: 1}, %s, devices: %s}}
                """.formatted(nextName(), driver, pool, generation, where, devices));
    }

    private static Workload name(Workload pod, String source) {
        return pod.add("/spec/resourceClaims", "{name: named, " + source + "}");
    }

    private List<String> shared(Workload pod) {
        return sharedByNamespace.computeIfAbsent(namespace(pod), unused -> new ArrayList<>());
    }

    private static String namespace(Workload pod) {
        return pod.json().at("/metadata/namespace").asText();
    }

    private String nextName() {
        return "devices-" + ++made;
    }
}
