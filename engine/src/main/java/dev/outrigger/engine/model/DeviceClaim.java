package dev.outrigger.engine.model;

import java.util.List;
import java.util.stream.Stream;

/** What a ResourceClaim or its template asks for. All of its requests must be met on one node. */
public record DeviceClaim(List<Request> requests, List<Constraint> constraints) {
    /** The first of the options that can be met is. A request written with {@code exactly} has one. */
    public record Request(List<Option> options) {}

    /**
     * Some devices of one class.
     *
     * @param name the request's, or {@code request/subrequest}
     * @param count {@link #ALL} for every matching device of the node
     * @param adminAccess it uses nothing up, and may get devices that are in use
     * @param unmodelled a field that the engine cannot simulate; empty if it has none
     */
    public record Option(
            String name,
            String deviceClass,
            List<DeviceSelector> selectors,
            int count,
            boolean adminAccess,
            List<Toleration> tolerations,
            String unmodelled) {
        public static final int ALL = -1;

        public static Option of(String name, String deviceClass, int count) {
            return new Option(name, deviceClass, List.of(), count, false, List.of(), "");
        }

        public Option named(String value) {
            return new Option(value, deviceClass, selectors, count, adminAccess, tolerations, unmodelled);
        }

        public Option withSelectors(List<DeviceSelector> value) {
            return new Option(name, deviceClass, value, count, adminAccess, tolerations, unmodelled);
        }
    }

    /** The devices of these requests, or of all if none is named, must have the attribute, with equal or with {@code distinct} values. */
    public record Constraint(List<String> requests, String attribute, boolean distinct) {
        public boolean appliesTo(Option option) {
            return requests.isEmpty()
                    || requests.stream()
                            .anyMatch(name ->
                                    option.name().equals(name) || option.name().startsWith(name + "/"));
        }
    }

    public static DeviceClaim of(Option only) {
        return new DeviceClaim(List.of(new Request(List.of(only))), List.of());
    }

    public Stream<Option> options() {
        return requests.stream().flatMap(request -> request.options().stream());
    }
}
