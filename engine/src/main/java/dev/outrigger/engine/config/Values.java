package dev.outrigger.engine.config;

import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The values of declared keys. Anything not given has its default. */
record Values(Map<String, Object> given, Set<String> mistaken) {
    static final Values NONE = new Values(Map.of(), Set.of());

    /** Reading a value that failed to parse aborts the calling rule, so that each error is reported only once. */
    @SuppressWarnings("unchecked") // A value is only ever stored under the key of the option that parsed it.
    <T> T get(Option<T> option) {
        if (!mistaken.isEmpty() && mistaken.contains(option.key())) {
            throw Mistakes.Found.earlier();
        }
        return (T) Objects.requireNonNull(given.getOrDefault(option.key(), option.defaultValue()));
    }

    boolean isGiven(Option<?> option) {
        return given.containsKey(option.key());
    }
}
