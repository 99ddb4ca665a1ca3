package dev.outrigger.engine.settings;

import dev.outrigger.engine.BadInputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A validated configuration. Anything not given has its default. */
public final class Settings {
    public static final Settings DEFAULTS = new Settings(Values.NONE, Map.of());

    private final Values values;

    /** Where each key was written. Settings that differ only in this are equal. */
    private final Map<String, String> places;

    private Settings(Values values, Map<String, String> places) {
        this.values = values;
        this.places = places;
    }

    /**
     * From a tree of scalars, lists and maps, whose keys are strings or {@link WrittenKey}s. Throws one
     * {@link BadInputException} that lists every mistake.
     */
    public static Settings parse(Map<?, ?> tree) {
        return DEFAULTS.overriddenBy(tree);
    }

    /** As {@link #parse}, with these settings where the tree is silent. */
    public Settings overriddenBy(Map<?, ?> tree) {
        Map<String, String> written = new HashMap<>(places);
        for (Object key : tree.keySet()) {
            Options.KEYS.find(key.toString()).ifPresent(option -> written.put(option.key(), WrittenKey.placeOf(key)));
        }
        try {
            return new Settings(Options.KEYS.read(tree, values), written);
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
        return new Settings(new Values(Map.copyOf(changed), Set.of()), places);
    }

    /** Words a mistake that only a provider can find, as the parser does its own: the place, the key and the cause. */
    public String mistake(Option<?> option, String cause) {
        String place = places.getOrDefault(option.key(), "");
        return (place.isEmpty() ? "" : place + ": ") + option.key() + ": " + cause;
    }

    /** An option's value in a provider's own terms. The reader's complaint gets the place and the key. */
    public <T, R> R read(Option<T> option, Function<T, R> reader) {
        try {
            return reader.apply(get(option));
        } catch (BadInputException wrong) {
            throw new BadInputException(mistake(option, String.valueOf(wrong.getMessage())), wrong);
        }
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
