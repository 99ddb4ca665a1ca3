package dev.outrigger.engine.config;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Quantity;
import dev.outrigger.engine.model.Resources;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The devices that a driver will publish on the new nodes that have some labels.
 *
 * @param count empty for as many as the node has GPUs
 */
public record DeclaredDevices(Labels nodeSelector, Device device, Optional<Integer> count) {
    private static final int MOST = 1024;
    private static final Section KEYS = new Section("devices");
    private static final Option<Labels> NODE_SELECTOR =
            KEYS.required("nodeSelector", TemplateKeys.LABELS, "The labels of the nodes that have these devices.");
    private static final Option<String> DRIVER =
            KEYS.required("driver", ValueType.KEY, "The driver's name, such as `gpu.nvidia.com`.");
    private static final Option<Optional<Integer>> COUNT = KEYS.optional(
            "count",
            ValueType.integer(1).where(count -> count <= MOST, "may be " + MOST + " at most"),
            "How many each node has. By default, as many as it has GPUs.");
    private static final Option<Map<String, Device.Attribute>> STRINGS =
            attributes("attributes", Device.Attribute.Type.STRING, "(?s).*", "text");
    private static final Option<Map<String, Device.Attribute>> INTS =
            attributes("intAttributes", Device.Attribute.Type.INT, "0|-?[1-9][0-9]{0,17}", "whole numbers");
    private static final Option<Map<String, Device.Attribute>> BOOLS =
            attributes("boolAttributes", Device.Attribute.Type.BOOL, "true|false", "true or false");
    private static final Option<Map<String, Device.Attribute>> VERSIONS = attributes(
            "versionAttributes",
            Device.Attribute.Type.VERSION,
            "[0-9]+\\.[0-9]+\\.[0-9]+([-+].+)?",
            "versions such as 8.0.0");
    private static final Option<Map<String, String>> CAPACITY = KEYS.add(
            "capacity",
            ValueType.mapping("quantities", DeclaredDevices::quantity),
            "",
            "Each device's capacities, such as `memory: 24Gi`.");

    static final ValueType<DeclaredDevices> TYPE = ValueType.structure(KEYS, DeclaredDevices::of);

    /** Those of a node with these labels and resources. */
    public List<Device> on(Labels labels, Resources resources) {
        String gpu = Gpus.resourceIn(resources);
        return labels.containsAll(nodeSelector)
                ? Collections.nCopies(count.orElse(gpu == null ? 0 : (int) Math.min(MOST, resources.get(gpu))), device)
                : List.of();
    }

    private static DeclaredDevices of(Values values) {
        Map<String, Device.Attribute> attributes = new TreeMap<>();
        for (Option<Map<String, Device.Attribute>> ofType : List.of(STRINGS, INTS, BOOLS, VERSIONS)) {
            values.get(ofType).forEach((name, value) -> {
                if (attributes.put(name, value) != null) {
                    throw new BadInputException("the attribute " + name + " is given with two types");
                }
            });
        }
        return new DeclaredDevices(
                values.get(NODE_SELECTOR),
                Device.of(values.get(DRIVER), attributes, Labels.of(values.get(CAPACITY))),
                values.get(COUNT));
    }

    private static Option<Map<String, Device.Attribute>> attributes(
            String key, Device.Attribute.Type type, String spelling, String kind) {
        return KEYS.add(
                key,
                ValueType.mapping("attributes", (name, value) -> {
                    if (!value.matches(spelling)) {
                        throw new BadInputException("'" + value + "' is not allowed: " + key + " are " + kind);
                    }
                    return new Device.Attribute(type, value);
                }),
                "",
                "Its attributes whose values are " + kind + ".");
    }

    private static String quantity(String name, String text) {
        Quantity.parse(name, text);
        return text;
    }
}
