package dev.outrigger.kubernetes.cel;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.DeviceSelector;
import java.util.AbstractMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The variable {@code device}, as a selector sees it. It reports what the selector reads of it. */
final class DeviceVariable {
    /** A part of a device that a selector has read. */
    sealed interface Part {
        @Nullable
        Object in(Device device);
    }

    /** One attribute or capacity, which a driver may publish with its domain or, in its own, without. */
    private record Named(boolean capacity, String domain, String name, String qualified) implements Part {
        @Override
        public @Nullable Object in(Device device) {
            String key = domain.equals(device.driver()) && has(device, name) ? name : qualified;
            return capacity ? device.capacity().get(key) : device.attributes().get(key);
        }

        private boolean has(Device device, String key) {
            return capacity ? device.capacity().has(key) : device.attributes().containsKey(key);
        }
    }

    /** What a loop over the names, or a count of them, depends on. */
    private record Everything() implements Part {
        @Override
        public Object in(Device device) {
            return device;
        }
    }

    /** Values by domain and then by name. An unknown domain reads as empty, so that {@code has()} can ask about another driver's attribute. */
    private final class ByDomain extends AbstractMap<String, Map<String, Object>> {
        private final boolean capacity;
        private final Map<String, Map<String, Object>> domains = new HashMap<>();

        ByDomain(boolean capacity) {
            this.capacity = capacity;
        }

        void add(String name, Object value) {
            int slash = name.indexOf('/');
            domains.computeIfAbsent(slash < 0 ? device.driver() : name.substring(0, slash), unused -> new HashMap<>())
                    .put(name.substring(slash + 1), value);
        }

        @Override
        public Map<String, Object> get(Object domain) {
            Map<String, Object> values = domains.getOrDefault(domain, Map.of());
            return new AbstractMap<>() {
                @Override
                public @Nullable Object get(Object name) {
                    onRead.accept(new Named(capacity, domain.toString(), name.toString(), domain + "/" + name));
                    return values.get(name);
                }

                @Override
                public boolean containsKey(Object name) {
                    return get(name) != null;
                }

                @Override
                public Set<Map.Entry<String, Object>> entrySet() {
                    onRead.accept(new Everything());
                    return values.entrySet();
                }
            };
        }

        @Override
        public Set<Map.Entry<String, Map<String, Object>>> entrySet() {
            onRead.accept(new Everything());
            return domains.entrySet();
        }
    }

    private final Device device;
    private final Consumer<Part> onRead;

    DeviceVariable(Device device, Consumer<Part> onRead) {
        this.device = device;
        this.onRead = onRead;
    }

    /** Reading {@code driver} or {@code allowMultipleAllocations} is not reported. */
    Map<String, Object> value() {
        ByDomain attributes = new ByDomain(false);
        ByDomain capacity = new ByDomain(true);
        try {
            device.attributes().forEach((name, attribute) -> attributes.add(name, valueOf(attribute)));
            device.capacity()
                    .asMap()
                    .forEach((name, text) -> capacity.add(name, KubernetesFunctions.Amount.parse(text)));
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
