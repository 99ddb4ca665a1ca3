package dev.outrigger.groups.machineapi;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Quantity;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.state.Digest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Builds a group's template node from its annotations and the status of its infrastructure template. */
final class TemplateBuilder {
    private static final String CAPACITY = "capacity.cluster-autoscaler.kubernetes.io/";
    private static final String DEFAULT_GPU_RESOURCE = "nvidia.com/gpu";
    private static final long DEFAULT_MAX_PODS = 110;

    /** OpenShift's older annotations, each with its resource and unit. */
    private static final List<Source> LEGACY_ANNOTATIONS = List.of(
            new Source(Flavor.OPENSHIFT.key("vCPU"), Resources.CPU, ""),
            new Source(Flavor.OPENSHIFT.key("memoryMb"), Resources.MEMORY, "Mi"),
            new Source(Flavor.OPENSHIFT.key("GPU"), DEFAULT_GPU_RESOURCE, ""),
            new Source(Flavor.OPENSHIFT.key("maxPods"), Resources.PODS, ""));

    /** The labels that Cluster API copies from a Machine to its Node. */
    private static final Pattern COPIED_LABEL = Pattern.compile(
            "(node-role\\.kubernetes\\.io|(.+\\.)?(node-restriction\\.kubernetes\\.io|node\\.cluster\\.x-k8s\\.io))/.+");

    private record Source(String annotation, String resource, String unit) {}

    private final JsonNode machine;
    private final Labels annotations;
    private final JsonNode infrastructure;
    private final Consumer<String> notices;

    /** {@code infrastructure} is the status of the group's infrastructure template, or a {@code MissingNode}. */
    TemplateBuilder(Scalable scalable, JsonNode infrastructure, Consumer<String> notices) {
        this.machine = scalable.object().at("/spec/template");
        this.annotations = scalable.annotations();
        this.infrastructure = infrastructure;
        this.notices = notices;
    }

    static String version(Scalable scalable) {
        Labels described = scalable.annotations()
                .filter((key, value) -> key.startsWith(CAPACITY)
                        || LEGACY_ANNOTATIONS.stream()
                                .anyMatch(source -> source.annotation().equals(key)));
        return Digest.of(scalable.object().at("/spec/template") + " " + described);
    }

    /** Cluster API's v1beta1 refers to the template by {@code apiVersion}, and v1beta2 by {@code apiGroup}. */
    static JsonNode readInfrastructure(Scalable scalable, ManagementCluster management, Deadline deadline) {
        JsonNode reference = scalable.infrastructureReference();
        String group = Fields.text(reference, "/apiGroup", "/apiVersion").replaceFirst("/.*", "");
        String name = Fields.text(reference, "/name");
        if (group.isEmpty() || name.isEmpty()) {
            return MissingNode.getInstance();
        }
        return management
                .find(group, management.versionsOf(group, deadline), Fields.text(reference, "/kind"), deadline)
                .flatMap(resource -> management.get(resource.at(scalable.namespace(), name), deadline))
                .map(template -> template.path("status"))
                .orElse(MissingNode.getInstance());
    }

    /** The GPUs of a group that names their driver. As in Cluster Autoscaler, all that is known of them is their type. */
    static List<Device> devices(Scalable scalable) {
        String driver = scalable.annotations().get(CAPACITY + "dra-driver");
        String count = scalable.annotations().get(CAPACITY + "gpu-count");
        return driver == null || count == null || !count.matches("[0-9]{1,3}")
                ? List.of()
                : Collections.nCopies(
                        Integer.parseInt(count),
                        Device.of(
                                driver,
                                Map.of("type", new Device.Attribute(Device.Attribute.Type.STRING, "gpu")),
                                Labels.NONE));
    }

    /** The fix to suggest for a group that has no template node. */
    static String advice() {
        return "give it the annotations " + CAPACITY + "cpu and " + CAPACITY + "memory";
    }

    /** The template node, or empty if its CPU or memory is unknown. Throws if an amount is malformed. */
    Optional<NodeTemplate> node() {
        Resources capacity = capacity();
        if (capacity.cpu() <= 0 || capacity.memory() <= 0) {
            return Optional.empty();
        }
        Resources attachLimits = Resources.of(pairs(CAPACITY + "csi-driver", Quantity::parse));
        return Optional.of(new NodeTemplate(labels(), taints(), capacity, capacity, attachLimits));
    }

    private Resources capacity() {
        Map<String, Long> amounts = new TreeMap<>(Map.of(Resources.PODS, DEFAULT_MAX_PODS));
        amounts.putAll(
                Resources.parse(Fields.map(infrastructure, "/capacity").asMap()).asMap());
        List<Source> sources = new ArrayList<>(LEGACY_ANNOTATIONS);
        sources.add(new Source(CAPACITY + "cpu", Resources.CPU, ""));
        sources.add(new Source(CAPACITY + "memory", Resources.MEMORY, ""));
        sources.add(new Source(CAPACITY + "ephemeral-disk", Resources.EPHEMERAL_STORAGE, ""));
        sources.add(new Source(CAPACITY + "maxPods", Resources.PODS, ""));
        // With a DRA driver, pods claim GPUs as devices, so they are not a node resource.
        if (annotations.has(CAPACITY + "gpu-type") || !annotations.has(CAPACITY + "dra-driver")) {
            String gpu = annotation(CAPACITY + "gpu-type", text -> text).orElse(DEFAULT_GPU_RESOURCE);
            sources.add(new Source(CAPACITY + "gpu-count", gpu, ""));
        }
        for (Source source : sources) {
            annotation(source.annotation(), text -> Quantity.parse(source.resource(), text + source.unit()))
                    .filter(amount -> amount > 0)
                    .ifPresent(amount -> amounts.put(source.resource(), amount));
        }
        return Resources.of(amounts);
    }

    private Labels labels() {
        return Labels.of(WellKnownLabels.OS, nodeInfo("operatingSystem", "linux"))
                .with(WellKnownLabels.ARCH, nodeInfo("architecture", "amd64"))
                .with(Fields.map(machine, "/metadata/labels")
                        .filter((key, value) -> COPIED_LABEL.matcher(key).matches()))
                .with(Fields.map(machine, "/spec/metadata/labels"))
                .with(Labels.of(pairs(CAPACITY + "labels", (key, value) -> value)));
    }

    private String nodeInfo(String field, String defaultValue) {
        return infrastructure.path("nodeInfo").path(field).asText(defaultValue);
    }

    /**
     * Leaves out a taint with {@code propagation: OnInitialization}, which is there for the node's set-up to remove. An
     * annotation's taint replaces the Machine's of the same key and effect.
     */
    private List<Taint> taints() {
        Stream<Taint> ofMachine = machine.at("/spec/taints")
                .valueStream()
                .filter(taint -> !Fields.text(taint, "/propagation").equals("OnInitialization"))
                .map(taint -> Taint.of(
                        Fields.text(taint, "/key"), Fields.text(taint, "/value"), Fields.text(taint, "/effect")));
        Map<List<String>, Taint> taints = new LinkedHashMap<>();
        Stream.concat(ofMachine, items(CAPACITY + "taints", Taint::parse).stream())
                .forEach(taint -> taints.put(List.of(taint.key(), taint.effect()), taint));
        return List.copyOf(taints.values());
    }

    /** Reads an annotation of the form {@code key=value,key=value}. The last value of a key counts. */
    private <T> Map<String, T> pairs(String key, BiFunction<String, String, T> reader) {
        Map<String, T> pairs = new TreeMap<>();
        items(key, item -> {
                    Map.Entry<String, String> pair = Fields.pair(item);
                    return Map.entry(pair.getKey(), reader.apply(pair.getKey(), pair.getValue()));
                })
                .forEach(pair -> pairs.put(pair.getKey(), pair.getValue()));
        return pairs;
    }

    /** Reads an annotation that holds a list. Like Cluster Autoscaler, it skips a malformed item and keeps the rest. */
    private <T> List<T> items(String key, Function<String, T> reader) {
        List<T> items = new ArrayList<>();
        for (String item : annotation(key, Fields::items).orElse(List.of())) {
            try {
                items.add(reader.apply(item));
            } catch (BadInputException malformed) {
                notices.accept("an item of annotation " + key + " is ignored: " + malformed.getMessage());
            }
        }
        return items;
    }

    private <T> Optional<T> annotation(String key, Function<String, T> reader) {
        try {
            return Optional.ofNullable(annotations.get(key))
                    .map(String::strip)
                    .filter(text -> !text.isEmpty())
                    .map(reader);
        } catch (BadInputException invalid) {
            throw new BadInputException("annotation " + key + " is invalid: " + invalid.getMessage(), invalid);
        }
    }
}
