package dev.outrigger.engine.cluster;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.DeclaredDevices;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.devices.DeviceClaims;
import dev.outrigger.engine.explain.TemplateFact;
import dev.outrigger.engine.explain.TemplateFact.Certainty;
import dev.outrigger.engine.explain.TemplateFact.Source;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.OfferingId;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.state.PoolMemory;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Predicts the devices that a pool's nodes publish: as on a node of the same kind, or else as stored from an earlier one, or else as declared. */
final class NodeDevices {
    /** Keeps the state small. */
    private static final int MOST_INSTANCE_TYPES = 20;

    private static final int MOST_SAMPLES = 3;

    private final DeviceClaims claims;
    private final List<DeclaredDevices> declared;
    private final Map<String, PoolMemory.SeenDevices> byPool = new HashMap<>();

    NodeDevices(DeviceClaims claims, Settings settings) {
        this.claims = claims;
        declared = settings.get(ScaleUpOptions.NODE_DEVICES);
    }

    /**
     * Learns from a pool's nodes. One that has published nothing teaches nothing, since a driver that is down would otherwise keep the pool at
     * zero. What was stored ends with the launch template that it came from.
     */
    void learn(NodeGroup group, Map<String, List<Node>> nodesByInstanceType, PoolMemory memory, Instant now) {
        PoolMemory.SeenDevices before = memory.devices();
        boolean holds = before != null && before.templateVersion().equals(group.templateVersion());
        Map<String, List<Device>> seen = new TreeMap<>(before != null && holds ? before.byInstanceType() : Map.of());
        nodesByInstanceType.forEach((type, nodes) -> sample(nodes, now).ifPresent(devices -> seen.put(type, devices)));
        if (seen.size() > MOST_INSTANCE_TYPES) {
            seen.keySet()
                    .retainAll(nodesByInstanceType.keySet().stream()
                            .sorted()
                            .limit(MOST_INSTANCE_TYPES)
                            .toList());
        }
        if (!seen.isEmpty()) {
            byPool.put(group.name(), new PoolMemory.SeenDevices(group.templateVersion(), seen));
        }
    }

    PoolMemory.@Nullable SeenDevices toStore(String pool) {
        return byPool.get(pool);
    }

    /** False while no pod could use a device, because the slices are then not read. */
    boolean areVisible() {
        return claims.areInUse();
    }

    List<Device> ofNewNode(NodeGroup group, Labels labels, Resources resources) {
        if (!areVisible()) {
            return List.of();
        }
        PoolMemory.SeenDevices seen = byPool.get(group.name());
        List<Device> known = seen == null
                ? List.of()
                : seen.byInstanceType()
                        .getOrDefault(group.isNodePool() ? OfferingId.of(labels).instanceType() : "", List.of());
        List<Device> configured = declared.stream()
                .flatMap(entry -> entry.on(labels, resources).stream())
                .toList();
        return withOtherDrivers(withOtherDrivers(known, configured), group.devices());
    }

    private static List<Device> withOtherDrivers(List<Device> first, List<Device> more) {
        Set<String> drivers = driversOf(first);
        return Lists.join(
                first,
                more.stream()
                        .filter(device -> !drivers.contains(device.driver()))
                        .toList());
    }

    /** How many of the expected devices each driver has, and how that is known. */
    List<TemplateFact> factsOf(NodeGroup group, List<StateNode> nodes, List<Device> expected) {
        return expected.stream()
                .collect(Collectors.groupingBy(Device::driver, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(alike -> {
                    Source source = sourceOf(alike.get(0), group, nodes);
                    return new TemplateFact(
                            TemplateFact.Kind.DEVICE,
                            alike.get(0).driver(),
                            List.of(Integer.toString(alike.size())),
                            source,
                            source == Source.NODES || source == Source.MEMORY ? Certainty.SEEN : Certainty.EXPECTED);
                })
                .toList();
    }

    private Source sourceOf(Device device, NodeGroup group, List<StateNode> nodes) {
        PoolMemory.SeenDevices seen = byPool.get(group.name());
        if (seen != null && seen.byInstanceType().values().stream().anyMatch(known -> known.contains(device))) {
            return nodes.stream().anyMatch(node -> of(node.node()).contains(device)) ? Source.NODES : Source.MEMORY;
        }
        return group.devices().contains(device) ? Source.PROVIDER : Source.CONFIGURATION;
    }

    /** Those of the expected devices whose drivers have published nothing on the node yet. */
    List<Device> stillToCome(Node node, List<Device> expected) {
        Set<String> drivers = expected.isEmpty() ? Set.of() : driversOf(of(node));
        return expected.stream()
                .filter(device -> !drivers.contains(device.driver()))
                .toList();
    }

    boolean hasAccelerator(Node node) {
        return areVisible() && of(node).stream().anyMatch(Device::isAccelerator);
    }

    /** Of the newest nodes with devices, the one with the most drivers and then the fewest devices. Those that have finished their set-up count first. */
    private Optional<List<Device>> sample(List<Node> nodes, Instant now) {
        return nodes.stream()
                .filter(node -> !claims.published().on(node.name()).isEmpty())
                .sorted(Comparator.comparing((Node node) -> StateNode.maySetUp(node, now))
                        .thenComparing(Node::created, Comparator.reverseOrder()))
                .limit(MOST_SAMPLES)
                .map(this::of)
                .min(Comparator.comparingInt(
                                (List<Device> devices) -> -driversOf(devices).size())
                        .thenComparingInt(List::size));
    }

    private List<Device> of(Node node) {
        return claims.published().on(node.name()).stream()
                .map(published -> published.device().asNew())
                .toList();
    }

    private static Set<String> driversOf(List<Device> devices) {
        return devices.stream().map(Device::driver).collect(Collectors.toSet());
    }
}
