package dev.outrigger.engine.settings;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A validated configuration. Anything not given has its default. */
public final class Settings {
    public static final Settings DEFAULTS = new Settings(Values.NONE);

    private final Values values;

    private Settings(Values values) {
        this.values = values;
    }

    /**
     * From a tree of scalars, lists and maps, whose keys are strings or {@link WrittenKey}s. Throws one
     * {@link dev.outrigger.engine.BadInputException} that lists every mistake.
     */
    public static Settings parse(Map<?, ?> tree) {
        return DEFAULTS.overriddenBy(tree);
    }

    /** As {@link #parse}, with these settings where the tree is silent. */
    public Settings overriddenBy(Map<?, ?> tree) {
        try {
            return new Settings(Options.KEYS.read(tree, values));
        } catch (Mistakes.Found found) {
            throw found.asBadInput();
        }
    }

    public <T> T get(Option<T> option) {
        return values.get(option);
    }

    public boolean isGiven(Option<?> option) {
        return values.isGiven(option);
    }

    public <T> Settings with(Option<T> option, T value) {
        Map<String, Object> changed = new HashMap<>(values.given());
        changed.put(option.key(), value);
        return new Settings(new Values(Map.copyOf(changed), Set.of()));
    }

    /** One for each given key that has no meaning in a function. */
    public List<String> notices() {
        return ReplacedOptions.SECTION.options().stream()
                .filter(this::isGiven)
                .map(option -> option.key() + " has no effect here. " + option.description())
                .toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings settings && values.equals(settings.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }
}
