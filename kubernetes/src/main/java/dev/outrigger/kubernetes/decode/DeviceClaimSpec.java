package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.DeviceClaim;
import dev.outrigger.engine.model.DeviceSelector;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.ResourceClaim;
import dev.outrigger.engine.model.ResourceSlice;
import dev.outrigger.engine.model.Toleration;
import dev.outrigger.kubernetes.cel.CelSelector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The requests of a ResourceClaim, and its allocation. */
final class DeviceClaimSpec {
    private DeviceClaimSpec() {}

    static DeviceClaim claim(Cursor in) {
        List<DeviceClaim.Request> requests = List.of();
        List<DeviceClaim.Constraint> constraints = List.of();
        for (String field : in.fields()) {
            switch (field) {
                case "requests" -> requests = in.list(DeviceClaimSpec::request);
                case "constraints" -> constraints = in.list(DeviceClaimSpec::constraint);
                default -> {}
            }
        }
        return in.intern(new DeviceClaim(requests, constraints));
    }

    /** Interning keeps each expression compiled for as long as the function stays warm. */
    static List<DeviceSelector> selectors(Cursor in) {
        return in.list(selector ->
                in.intern(new CelSelector(selector.at("cel", cel -> cel.at("expression", Cursor::text, ""), ""))));
    }

    static ResourceClaim.Allocation allocation(Cursor in) {
        List<String> devices = List.of();
        NodeSelector nodes = null;
        for (String field : in.fields()) {
            switch (field) {
                case "devices" ->
                    devices = in.at("results", results -> results.list(DeviceClaimSpec::deviceInUse), List.of());
                case "nodeSelector" -> nodes = in.isNull() ? null : in.intern(Selectors.nodes(in));
                default -> {}
            }
        }
        return new ResourceClaim.Allocation(devices, nodes);
    }

    private static @Nullable String deviceInUse(Cursor in) {
        String driver = "";
        String pool = "";
        String device = "";
        boolean adminAccess = false;
        for (String field : in.fields()) {
            switch (field) {
                case "driver" -> driver = in.text();
                case "pool" -> pool = in.text();
                case "device" -> device = in.text();
                case "adminAccess" -> adminAccess = in.flag();
                default -> {}
            }
        }
        return adminAccess ? null : ResourceSlice.idOf(driver, pool, device);
    }

    private static DeviceClaim.Request request(Cursor in) {
        String name = "";
        List<DeviceClaim.Option> options = List.of();
        for (String field : in.fields()) {
            switch (field) {
                case "name" -> name = in.text();
                case "exactly" -> options = in.isNull() ? options : List.of(option(in));
                case "firstAvailable" -> options = Lists.join(options, in.list(DeviceClaimSpec::option));
                default -> {}
            }
        }
        String prefix = name;
        return new DeviceClaim.Request(
                options.isEmpty()
                        ? List.of(new DeviceClaim.Option(
                                name, "", List.of(), 1, false, List.of(), "neither exactly nor firstAvailable"))
                        : options.stream()
                                .map(option ->
                                        option.named(option.name().isEmpty() ? prefix : prefix + "/" + option.name()))
                                .toList());
    }

    private static DeviceClaim.Option option(Cursor in) {
        String name = "";
        String deviceClass = "";
        List<DeviceSelector> selectors = List.of();
        String mode = "";
        int count = 1;
        boolean adminAccess = false;
        List<Toleration> tolerations = List.of();
        String unmodelled = "";
        for (String field : in.fields()) {
            switch (field) {
                case "name" -> name = in.text();
                case "deviceClassName" -> deviceClass = in.word();
                case "selectors" -> selectors = selectors(in);
                case "allocationMode" -> mode = in.text();
                case "count" -> count = Math.max(1, in.integer(1));
                case "adminAccess" -> adminAccess = in.flag();
                case "tolerations" -> tolerations = in.list(PodSpec::toleration);
                case "capacity" -> unmodelled = in.hasContent() ? field : unmodelled;
                default -> {}
            }
        }
        boolean known = List.of("", "ExactCount", "All").contains(mode);
        return new DeviceClaim.Option(
                name,
                deviceClass,
                selectors,
                mode.equals("All") ? DeviceClaim.Option.ALL : count,
                adminAccess,
                tolerations,
                known ? unmodelled : "allocationMode " + mode);
    }

    private static DeviceClaim.Constraint constraint(Cursor in) {
        List<String> requests = List.of();
        String attribute = "";
        boolean distinct = false;
        for (String field : in.fields()) {
            if (field.equals("requests")) {
                requests = in.words();
            } else if (!in.isNull() && (field.equals("matchAttribute") || field.equals("distinctAttribute"))) {
                attribute = in.word();
                distinct = field.equals("distinctAttribute");
            }
        }
        return new DeviceClaim.Constraint(requests, attribute, distinct);
    }
}
