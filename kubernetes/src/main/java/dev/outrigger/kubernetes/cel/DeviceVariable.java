package dev.outrigger.kubernetes.cel;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.DeviceSelector;
import java.util.AbstractMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The variable {@code device}, as a selector sees it. */
final class DeviceVariable {
    /** Values by domain and then by name. An unknown domain reads as empty, so that {@code has()} can ask about another driver's attribute. */
    private static final class ByDomain extends AbstractMap<String, Map<String, Object>> {
        private final Map<String, Map<String, Object>> domains = new HashMap<>();

        void add(String driver, String name, Object value) {
            int slash = name.indexOf('/');
            domains.computeIfAbsent(slash < 0 ? driver : name.substring(0, slash), unused -> new HashMap<>())
                    .put(name.substring(slash + 1), value);
        }

        @Override
        public Map<String, Object> get(Object domain) {
            return domains.getOrDefault(domain, Map.of());
        }

        @Override
        public Set<Map.Entry<String, Map<String, Object>>> entrySet() {
            return domains.entrySet();
        }
    }

    private DeviceVariable() {}

    static Map<String, Object> of(Device device) {
        ByDomain attributes = new ByDomain();
        ByDomain capacity = new ByDomain();
        try {
            device.attributes().forEach((name, attribute) -> attributes.add(device.driver(), name, valueOf(attribute)));
            device.capacity()
                    .asMap()
                    .forEach((name, text) ->
                            capacity.add(device.driver(), name, KubernetesFunctions.Amount.parse(text)));
        } catch (BadInputException malformed) {
            throw new DeviceSelector.Failure(
                    "cannot read a device of " + device.driver() + ": " + malformed.getMessage());
        }
        return Map.of(
                "driver",
                device.driver(),
                "attributes",
                attributes,
                "capacity",
                capacity,
                "allowMultipleAllocations",
                device.unmodelled().equals("allowMultipleAllocations"));
    }

    private static Object valueOf(Device.Attribute attribute) {
        return switch (attribute.type()) {
            case STRING -> attribute.value();
            case INT -> Long.valueOf(attribute.value());
            case BOOL -> Boolean.valueOf(attribute.value());
            case VERSION -> SemanticVersion.parse(attribute.value());
        };
    }
}
