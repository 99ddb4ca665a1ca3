package dev.outrigger.engine.model;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A device that a Dynamic Resource Allocation driver publishes, without its name. Devices that a selector cannot tell apart are equal.
 *
 * @param attributes by their published names. A name with no domain is in the driver's
 * @param capacity quantities as they were written, named likewise
 * @param unmodelled a field that changes how it is allocated and that the engine cannot simulate; empty if it has none
 */
public record Device(
        String driver, Map<String, Attribute> attributes, Labels capacity, List<Taint> taints, String unmodelled) {
    private static final Pattern ACCELERATOR = Pattern.compile("gpu|neuron|tpu|gaudi");

    /** The value of an attribute, as text. */
    public record Attribute(Type type, String value) {
        public enum Type {
            STRING,
            INT,
            BOOL,
            VERSION
        }
    }

    public static Device of(String driver, Map<String, Attribute> attributes, Labels capacity) {
        return new Device(driver, attributes, capacity, List.of(), "");
    }

    public boolean isAccelerator() {
        return ACCELERATOR.matcher(driver).find();
    }

    /** The attribute with this {@code domain/name}. */
    public @Nullable Attribute attribute(String qualifiedName) {
        Attribute found = attributes.get(qualifiedName);
        return found == null && qualifiedName.startsWith(driver + "/")
                ? attributes.get(qualifiedName.substring(driver.length() + 1))
                : found;
    }

    /** The same kind of device on a new node, where nobody has tainted it. */
    public Device asNew() {
        return taints.isEmpty() ? this : new Device(driver, attributes, capacity, List.of(), unmodelled);
    }
}
