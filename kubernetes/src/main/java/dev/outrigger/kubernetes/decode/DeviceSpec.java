package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.DeviceClaim;
import dev.outrigger.engine.model.DeviceClass;
import dev.outrigger.engine.model.DeviceSelector;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.ResourceSlice;
import dev.outrigger.engine.model.Taint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The spec of a DeviceClass, a ResourceSlice, a ResourceClaim or its template. */
final class DeviceSpec {
    private static final List<String> UNMODELLED =
            List.of("consumesCounters", "bindingConditions", "nodeAllocatableResourceMappings");

    /** A slice's device. The slice's driver may come after it. */
    private static final class Listed {
        String name = "";
        final Map<String, Device.Attribute> attributes = new TreeMap<>();
        final Map<String, String> capacity = new HashMap<>();
        List<Taint> taints = List.of();
        String unmodelled = "";

        @Nullable
        String nodeName;

        @Nullable
        NodeSelector nodes;
    }

    DeviceClaim claim = new DeviceClaim(List.of(), List.of());

    @Nullable
    NodeSelector nodes;

    private String driver = "";
    private String pool = "";
    private long generation;
    private int slicesInPool = 1;
    private List<Listed> devices = List.of();
    private List<DeviceSelector> selectors = List.of();
    private String extendedResource = "";

    void read(String field, Cursor in) {
        switch (field) {
            case "driver" -> driver = in.word();
            case "pool" -> readPool(in);
            case "selectors" -> selectors = DeviceClaimSpec.selectors(in);
            case "extendedResourceName" -> extendedResource = in.word();
            case "spec" -> claim = in.at("devices", DeviceClaimSpec::claim, claim);
            default -> {
                if (in.isList()) {
                    devices = in.list(DeviceSpec::device);
                } else {
                    claim = DeviceClaimSpec.claim(in);
                }
            }
        }
    }

    DeviceClass toClass(Metadata metadata) {
        return new DeviceClass(metadata.name, selectors, extendedResource);
    }

    ResourceSlice toSlice(Metadata metadata, @Nullable String nodeName, Cursor in) {
        List<ResourceSlice.Entry> entries = new ArrayList<>(devices.size());
        for (Listed listed : devices) {
            Device device = new Device(
                    driver, listed.attributes, in.intern(Labels.of(listed.capacity)), listed.taints, listed.unmodelled);
            entries.add(new ResourceSlice.Entry(
                    ResourceSlice.idOf(driver, pool, listed.name),
                    in.intern(device),
                    nodeName != null ? nodeName : listed.nodeName,
                    nodes != null ? nodes : listed.nodes));
        }
        return new ResourceSlice(metadata.name, driver, pool, generation, slicesInPool, List.copyOf(entries));
    }

    private void readPool(Cursor in) {
        for (String field : in.fields()) {
            switch (field) {
                case "name" -> pool = in.text();
                case "generation" -> generation = in.number(0);
                case "resourceSliceCount" -> slicesInPool = in.integer(1);
                default -> {}
            }
        }
    }

    private static Listed device(Cursor in) {
        Listed device = new Listed();
        for (String field : in.fields()) {
            switch (field) {
                case "name" -> device.name = in.word();
                case "attributes" -> in.fields().forEach(name -> readAttribute(in.intern(name), device, in));
                case "capacity" ->
                    in.fields()
                            .forEach(name -> device.capacity.put(in.intern(name), in.at("value", Cursor::word, "0")));
                case "taints" ->
                    device.taints = in.list(Spec::taint).stream()
                            .filter(taint -> Taint.isEffect(taint.effect()))
                            .toList();
                case "nodeName" -> device.nodeName = in.wordOrNull();
                case "nodeSelector" -> device.nodes = in.isNull() ? null : Selectors.nodes(in);
                case "allowMultipleAllocations" -> device.unmodelled = in.flag() ? field : device.unmodelled;
                default -> {
                    if (UNMODELLED.contains(field) && in.hasContent()) {
                        device.unmodelled = field;
                    }
                }
            }
        }
        return device;
    }

    private static void readAttribute(String name, Listed device, Cursor in) {
        for (String type : in.fields()) {
            Device.Attribute value = switch (type) {
                case "string" -> new Device.Attribute(Device.Attribute.Type.STRING, in.text());
                case "int" -> new Device.Attribute(Device.Attribute.Type.INT, Long.toString(in.number(0)));
                case "bool" -> new Device.Attribute(Device.Attribute.Type.BOOL, Boolean.toString(in.flag()));
                case "version" -> new Device.Attribute(Device.Attribute.Type.VERSION, in.text());
                default -> null;
            };
            if (value != null) {
                device.attributes.put(name, in.intern(value));
            } else if (in.hasContent()) {
                device.unmodelled = "an attribute of " + type;
            }
        }
    }
}
