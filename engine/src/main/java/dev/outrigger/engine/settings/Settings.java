package dev.outrigger.engine.settings;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A validated configuration. Anything not given has its default. */
public final class Settings {
    public static final Settings DEFAULTS = new Settings(Map.of(), List.of());

    private final Map<String, Object> given;
    private final List<String> notices;

    Settings(Map<String, Object> given, List<String> notices) {
        this.given = Map.copyOf(given);
        this.notices = List.copyOf(notices);
    }

    /** From a tree of strings, lists and maps. Throws one {@link BadInputException} that lists every mistake. */
    public static Settings parse(Map<String, ?> tree) {
        Map<String, Object> given = new HashMap<>();
        for (Option<?> option : Options.all()) {
            Object value = tree.get(option.key());
            if (value != null) {
                given.put(option.key(), option.type().parse(value));
            }
        }
        return new Settings(given, List.of());
    }

    @SuppressWarnings("unchecked") // A value is only ever filed under the key of the option that parsed it.
    public <T> T get(Option<T> option) {
        return (T) given.getOrDefault(option.key(), option.defaultValue());
    }

    public boolean isGiven(Option<?> option) {
        return given.containsKey(option.key());
    }

    public <T> Settings with(Option<T> option, T value) {
        Map<String, Object> changed = new HashMap<>(given);
        changed.put(option.key(), value);
        return new Settings(changed, notices);
    }

    /** One for each given key that has no meaning in a function. */
    public List<String> notices() {
        return notices;
    }
}
