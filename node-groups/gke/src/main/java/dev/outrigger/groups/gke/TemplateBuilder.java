package dev.outrigger.groups.gke;

import com.google.api.services.compute.model.InstanceProperties;
import com.google.api.services.compute.model.InstanceTemplate;
import com.google.api.services.compute.model.MachineType;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Quantity;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.ports.Deadline;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Builds a group's template node from its instance template. Instance templates are immutable, so each is read once.
 */
final class TemplateBuilder {
    private static final long MEBIBYTE = 1L << 20;
    private static final long GIBIBYTE = 1L << 30;
    private static final Pattern REGIONAL = Pattern.compile("/regions/([^/]+)/instanceTemplates/");

    /** A template node, and the machine that it runs on. */
    record Built(NodeTemplate node, Machine machine) {}

    private final GoogleClient google;
    private final Map<List<Object>, Built> cache = new ConcurrentHashMap<>();

    TemplateBuilder(GoogleClient google) {
        this.google = google;
    }

    Built of(NodePoolZone group, String templateUrl, Deadline deadline) {
        List<Object> key = List.of(group.address(), templateUrl);
        Built built = cache.get(key);
        if (built == null) {
            InstanceGroup address = group.address();
            InstanceProperties template =
                    template(address.project(), templateUrl, deadline).getProperties();
            String name = InstanceGroup.resourceName(template.getMachineType());
            MachineType type = google.read(
                    "compute.machineTypes.get",
                    name,
                    deadline,
                    () -> google.compute
                            .machineTypes()
                            .get(address.project(), address.zone(), name)
                            .execute());
            built = new Built(build(group, template, type), new Machine(template, type));
            cache.put(key, built);
        }
        return built;
    }

    private InstanceTemplate template(String project, String url, Deadline deadline) {
        String name = InstanceGroup.resourceName(url);
        Matcher regional = REGIONAL.matcher(url);
        return google.read(
                "compute.instanceTemplates.get",
                name,
                deadline,
                () -> regional.find()
                        ? google.compute
                                .regionInstanceTemplates()
                                .get(project, regional.group(1), name)
                                .execute()
                        : google.compute.instanceTemplates().get(project, name).execute());
    }

    private static NodeTemplate build(NodePoolZone group, InstanceProperties template, MachineType type) {
        KubeEnv env = KubeEnv.of(template);
        long memory = type.getMemoryMb() * MEBIBYTE;
        long bootDisk = bootDisk(template);
        long localDisks = Quantity.parse("local SSDs", env.text("ephemeral_storage_local_ssd_count", "0"));
        long disk = localDisks > 0
                ? localDisks * Reservations.LOCAL_SSD_CAPACITY
                : Math.max(0, bootDisk - Reservations.bootDiskOverhead(bootDisk));
        Resources capacity = Resources.of(type.getGuestCpus() * 1000L, memory - Reservations.kernelMemory(memory))
                .with(Resources.PODS, group.maxPods())
                .with(Resources.EPHEMERAL_STORAGE, disk)
                .orElse(Resources.parse(env.map("extended_resources")))
                .orElse(gpus(template, type));
        Map<String, String> eviction = env.map("evictionHard");
        Resources reserved = Resources.parse(env.map("kube_reserved"))
                .orElse(Reservations.defaultKubeReserved(type.getGuestCpus(), memory, localDisks > 0 ? disk : bootDisk))
                .plus(Resources.of(Map.of(
                        Resources.MEMORY,
                                threshold(eviction.getOrDefault("memory.available", "100Mi"), capacity.memory()),
                        Resources.EPHEMERAL_STORAGE,
                                threshold(eviction.getOrDefault("nodefs.available", "10%"), disk))));
        SortedMap<String, Long> allocatable = capacity.asMap();
        allocatable.replaceAll((name, amount) -> Math.max(0, amount - reserved.get(name)));
        return NodeTemplate.of(labels(group, type, env), env.taints(), capacity, Resources.of(allocatable));
    }

    private static Labels labels(NodePoolZone group, MachineType type, KubeEnv env) {
        return Labels.of(Map.of(
                        WellKnownLabels.OS,
                        env.text("os", "linux"),
                        WellKnownLabels.ARCH,
                        env.text("arch", "ARM64".equals(type.getArchitecture()) ? "arm64" : "amd64"),
                        WellKnownLabels.INSTANCE_TYPE,
                        type.getName(),
                        WellKnownLabels.REGION,
                        group.address().region(),
                        WellKnownLabels.ZONE,
                        group.address().zone(),
                        WellKnownLabels.LEGACY_ZONE,
                        group.address().zone(),
                        "topology.gke.io/zone",
                        group.address().zone(),
                        "cloud.google.com/gke-nodepool",
                        group.pool().getName()))
                .with(Labels.of(env.map("node_labels")));
    }

    private static long bootDisk(InstanceProperties template) {
        return Stream.ofNullable(template.getDisks())
                .flatMap(List::stream)
                .filter(disk -> Boolean.TRUE.equals(disk.getBoot())
                        && disk.getInitializeParams() != null
                        && disk.getInitializeParams().getDiskSizeGb() != null)
                .mapToLong(disk -> disk.getInitializeParams().getDiskSizeGb() * GIBIBYTE)
                .sum();
    }

    /** Some machine types have built-in GPUs, which the instance template may list again. They are counted once. */
    private static Resources gpus(InstanceProperties template, MachineType type) {
        long attached = Stream.ofNullable(template.getGuestAccelerators())
                .flatMap(List::stream)
                .filter(card -> card.getAcceleratorType().contains("nvidia"))
                .mapToLong(card -> card.getAcceleratorCount())
                .sum();
        long builtIn = Stream.ofNullable(type.getAccelerators())
                .flatMap(List::stream)
                .filter(card -> card.getGuestAcceleratorType().contains("nvidia"))
                .mapToLong(card -> card.getGuestAcceleratorCount())
                .sum();
        return attached + builtIn == 0
                ? Resources.NONE
                : Resources.NONE.with("nvidia.com/gpu", Math.max(attached, builtIn));
    }

    private static long threshold(String text, long whole) {
        return text.endsWith("%")
                ? whole * Quantity.parse("eviction threshold", text.substring(0, text.length() - 1)) / 100
                : Quantity.parse("eviction threshold", text);
    }
}
