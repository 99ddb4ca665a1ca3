package dev.outrigger.engine.config;

import static dev.outrigger.engine.config.ProviderOptions.NODES;
import static dev.outrigger.engine.config.ProviderOptions.NODE_GROUP_AUTO_DISCOVERY;
import static dev.outrigger.engine.config.ProviderOptions.PROVIDER;

import dev.outrigger.engine.model.BadInputException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A validated configuration. Anything not given has its default. */
public final class Settings {
    public static final Settings DEFAULTS = new Settings(Values.NONE, Map.of(), Map.of());

    private final Values values;

    /** The file and line of each key. They are not part of {@link #equals}. */
    private final Map<String, String> places;

    private final Map<String, Object> source;

    private Settings(Values values, Map<String, String> places, Map<String, Object> source) {
        this.source = source;
        this.values = values;
        this.places = places;
    }

    /**
     * Parses a tree of scalars, lists and maps, whose keys are strings or {@link WrittenKey}s. Throws one
     * {@link BadInputException} that lists every mistake.
     */
    public static Settings parse(Map<?, ?> tree) {
        return DEFAULTS.overriddenBy(tree);
    }

    /** Like {@link #parse}, but keys that the tree does not set keep their values from these settings. */
    public Settings overriddenBy(Map<?, ?> tree) {
        return overriddenBy(tree, ProviderRules.NONE);
    }

    /** Like {@link #overriddenBy(Map)}, and includes the provider's own errors in the same list. */
    public Settings overriddenBy(Map<?, ?> tree, ProviderRules rules) {
        Map<String, String> written = new HashMap<>(places);
        Map<String, Object> merged = new TreeMap<>(source);
        tree.forEach((key, value) -> Options.KEYS.find(key.toString()).ifPresent(option -> {
            written.put(option.key(), WrittenKey.placeOf(key));
            merged.put(option.key(), Objects.requireNonNullElse(value, ""));
            for (int index = 0; value instanceof WrittenList list && index < list.size(); index++) {
                written.put(option.key() + "[" + index + "]", WrittenList.placeOf(list, index));
            }
        }));
        Mistakes mistakes = new Mistakes();
        Settings settings = new Settings(Options.KEYS.read(tree, values, mistakes), written, merged);
        settings.providerErrors(rules).forEach(error -> mistakes.add("", "", error));
        try {
            mistakes.throwIfAny();
        } catch (Mistakes.Found found) {
            throw found.asBadInput();
        }
        return settings;
    }

    /**
     * A provider's check may stop at its first error, so it runs on each group and each discovery entry alone, and then
     * on the whole.
     */
    private Collection<String> providerErrors(ProviderRules rules) {
        List<Consumer<Settings>> checks = isMistaken(PROVIDER) ? List.of() : rules.of(get(PROVIDER));
        if (checks.isEmpty()) {
            return List.of();
        }
        List<Settings> parts =
                new ArrayList<>(with(NODE_GROUP_AUTO_DISCOVERY, List.of()).itemByItem(NODES));
        parts.addAll(with(NODES, List.of()).itemByItem(NODE_GROUP_AUTO_DISCOVERY));
        parts.add(this);
        Map<String, String> byCause = new LinkedHashMap<>();
        for (Settings part : parts) {
            for (Consumer<Settings> check : checks) {
                try {
                    check.accept(part);
                } catch (BadInputException wrong) {
                    String.valueOf(wrong.getMessage())
                            .lines()
                            .forEach(line -> byCause.putIfAbsent(line.replaceFirst("^.*?:\\d+: ", ""), line));
                } catch (Mistakes.Found reported) {
                    // The check needs a value that the parser has already rejected.
                }
            }
        }
        return byCause.values();
    }

    private <T> List<Settings> itemByItem(Option<List<T>> option) {
        List<T> items = isMistaken(option) ? List.of() : get(option);
        List<Settings> parts = new ArrayList<>();
        for (int index = 0; index < items.size(); index++) {
            Settings alone = with(option, List.of(items.get(index)));
            Map<String, String> itsPlaces = new HashMap<>();
            alone.values.given().keySet().forEach(key -> itsPlaces.put(key, places.getOrDefault(key, "")));
            itsPlaces.put(
                    option.key(),
                    places.getOrDefault(option.key() + "[" + index + "]", places.getOrDefault(option.key(), "")));
            parts.add(new Settings(alone.values, itsPlaces, source));
        }
        return parts;
    }

    private boolean isMistaken(Option<?> option) {
        return values.mistaken().contains(option.key());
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
        Set<String> mistaken = new HashSet<>(values.mistaken());
        mistaken.remove(option.key());
        Map<String, Object> merged = new TreeMap<>(source);
        merged.compute(option.key(), (key, earlier) -> textOf(value));
        return new Settings(new Values(Map.copyOf(changed), Set.copyOf(mistaken)), places, merged);
    }

    /** The keys and values that {@link #parse} would make these settings from. A list that was set by {@link #with} is missing. */
    public Map<String, Object> source() {
        return Collections.unmodifiableMap(source);
    }

    private static @Nullable String textOf(Object value) {
        if (value instanceof ProviderName provider) {
            return ValueType.spelling(provider);
        }
        return value instanceof String || value instanceof Boolean || value instanceof Number || value instanceof Pause
                ? value.toString()
                : null;
    }

    /** Formats an error that only a provider can find, in the parser's format: the place, the key and the cause. */
    public String mistake(Option<?> option, String cause) {
        String place = places.getOrDefault(option.key(), places.getOrDefault(PROVIDER.key(), ""));
        return (place.isEmpty() ? "" : place + ": ") + option.key() + ": " + cause;
    }

    /** Converts an option's value with a provider's reader, and adds the place and the key to any error. */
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
