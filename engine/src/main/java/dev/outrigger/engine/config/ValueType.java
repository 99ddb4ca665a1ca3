package dev.outrigger.engine.config;

import dev.outrigger.engine.model.BadInputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The type and parser of an option's value. A value arrives as a tree of scalars, lists and maps; a missing one as
 * empty text.
 */
public final class ValueType<T> {
    private static final String KEY_SPELLING = "[A-Za-z0-9./_-]+";
    private static final String BOOLEAN_SPELLING = "[Tt]rue|TRUE|[Ff]alse|FALSE|[tTfF01]|yes|no|on|off";
    /** Keeps a bound in GiB or cores from overflowing in bytes or millicores. */
    static final long LARGEST_BOUND = (1L << 33) - 1;

    static final ValueType<String> ANYTHING = new ValueType<>("anything", new Shape.Anything(), value -> "");
    public static final ValueType<String> TEXT =
            new ValueType<>("text", new Shape.Scalar("string", ""), ValueType::text);
    /** Text that is not empty. */
    static final ValueType<String> NAME = scalar("text", text -> text);
    /** The key of a label or a taint, or the name of an object. */
    static final ValueType<String> KEY = scalar("name", "string", KEY_SPELLING, text -> text)
            .where(text -> text.matches(KEY_SPELLING), "may hold only letters, digits and . / _ -");

    public static final ValueType<Boolean> BOOLEAN = scalar("boolean", "boolean", BOOLEAN_SPELLING, Scalars::bool);

    static final ValueType<Pause> PAUSE = scalar(
            "boolean, scale-up or scale-down", "boolean", BOOLEAN_SPELLING + "|scale-up|scale-down", Pause::parse);
    public static final ValueType<Duration> DURATION =
            scalar("duration", "string", Durations.SPELLING, Durations::parse);
    public static final ValueType<Integer> INTEGER = integer(Integer.MIN_VALUE);
    public static final ValueType<Integer> COUNT = integer(0);
    public static final ValueType<Double> RATIO = number(1);
    public static final ValueType<Range> RANGE = scalar("min:max", "string", "[0-9]+ *: *[0-9]+", text -> {
        List<String> fields = Scalars.fields(text, "min:max");
        return Scalars.range(fields.get(0), fields.get(1), LARGEST_BOUND);
    });

    private final String name;
    private final Shape shape;
    private final Function<Object, T> reader;

    /** The reader throws {@link BadInputException} with what is wrong; its caller adds the key and the place. */
    ValueType(String name, Shape shape, Function<Object, T> reader) {
        this.name = name;
        this.shape = shape;
        this.reader = reader;
    }

    /** For the reference page, such as "duration". */
    public String name() {
        return name;
    }

    public Shape shape() {
        return shape;
    }

    /** Throws {@link BadInputException} with what is wrong. */
    public T parse(Object value) {
        try {
            return read(value);
        } catch (Mistakes.Found found) {
            throw found.asBadInput();
        }
    }

    T read(Object value) {
        return reader.apply(value);
    }

    /** How a configuration spells a choice. */
    public static String spelling(Enum<?> choice) {
        return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static <T> ValueType<T> scalar(String name, Function<String, T> reader) {
        return scalar(name, "string", "", reader);
    }

    private static <T> ValueType<T> scalar(String name, String jsonType, String pattern, Function<String, T> reader) {
        return new ValueType<>(name, new Shape.Scalar(jsonType, pattern), value -> {
            String text = text(value);
            if (text.isEmpty()) {
                throw new BadInputException("has no value");
            }
            return reader.apply(text);
        });
    }

    static ValueType<Integer> integer(int least) {
        String name = least == Integer.MIN_VALUE ? "integer" : "integer from " + least;
        return scalar(name, "integer", Scalars.INTEGER, text -> Scalars.integer(text, least));
    }

    static ValueType<Integer> countUpTo(int most) {
        return scalar(
                "integer from 0 to " + most, "integer", Scalars.INTEGER, text -> (int) Scalars.integer(text, 0, most));
    }

    static ValueType<Double> number(long most) {
        return scalar("0 to " + most, "number", Scalars.NUMBER, text -> Scalars.number(text, most));
    }

    static <E extends Enum<E>> ValueType<E> choice(Class<E> choices) {
        List<String> names = Arrays.stream(choices.getEnumConstants())
                .map(ValueType::spelling)
                .toList();
        return new ValueType<>(String.join(", ", names), new Shape.Choice(names), value -> {
            int index = names.indexOf(text(value).toLowerCase(Locale.ROOT));
            if (index < 0) {
                throw Mistakes.wrong(text(value), "is not one of " + String.join(", ", names));
            }
            return choices.getEnumConstants()[index];
        });
    }

    /** One of these words, in any case. The result is spelled as it is here. */
    static ValueType<String> oneOf(List<String> words) {
        return new ValueType<>(
                String.join(", ", words),
                new Shape.Choice(words),
                value -> words.stream()
                        .filter(text(value)::equalsIgnoreCase)
                        .findFirst()
                        .orElseThrow(() -> Mistakes.wrong(text(value), "is not one of " + String.join(", ", words))));
    }

    /** A mapping with the keys that a section declares. {@code build} runs only if all values are valid. */
    static <T> ValueType<T> structure(Section section, Function<Values, T> build, Rule... rules) {
        Keys keys = new Keys(section.options(), List.of(rules));
        return new ValueType<>(
                section.title(), new Shape.Structure(section), value -> build.apply(keys.read(value, Values.NONE)));
    }

    /** A mapping of the user's own keys to single values, each read with its key. */
    static <T> ValueType<Map<String, T>> mapping(String name, BiFunction<String, String, T> reader) {
        return mapping(name, KEY, reader);
    }

    /** A mapping of any text to any text, such as a cloud's tags. */
    static ValueType<Map<String, String>> freeMapping(String name) {
        return mapping(name, NAME, (key, value) -> value);
    }

    private static <T> ValueType<Map<String, T>> mapping(
            String name, ValueType<String> keys, BiFunction<String, String, T> reader) {
        return new ValueType<>(name, new Shape.MapOf(TEXT.shape), value -> {
            if (value.equals("")) {
                return Map.of();
            }
            if (!(value instanceof Map<?, ?> entries)) {
                throw new BadInputException("must be a mapping, such as {key: value}");
            }
            Mistakes mistakes = new Mistakes();
            Map<String, Object> writtenAs = new HashMap<>();
            Map<String, T> read = new TreeMap<>();
            entries.forEach((key, item) -> mistakes.attempt(WrittenKey.placeOf(key), "." + key, () -> {
                String text = keys.read(key);
                Object first = writtenAs.putIfAbsent(text, key);
                if (first != null) {
                    throw new BadInputException(Keys.repeats(first));
                }
                read.put(text, reader.apply(text, text(item)));
            }));
            mistakes.throwIfAny();
            return read;
        });
    }

    /** A list, or one text with commas. */
    ValueType<List<T>> list() {
        return listOf(text -> ListText.items(text, true));
    }

    /** Like {@link #list}, but also accepts Base64. Every item must contain a colon. */
    ValueType<List<T>> encodedList() {
        return listOf(text -> ListText.items(ListText.withoutBase64(text), true));
    }

    /** As {@link #encodedList}, but commas belong to the item. */
    ValueType<List<T>> repeated() {
        return listOf(text -> ListText.items(ListText.withoutBase64(text), false));
    }

    <R> ValueType<R> map(Function<T, R> conversion) {
        return new ValueType<>(name, shape, reader.andThen(conversion));
    }

    ValueType<T> where(Predicate<T> holds, String problem) {
        return map(value -> {
            if (!holds.test(value)) {
                throw new BadInputException(problem);
            }
            return value;
        });
    }

    /** A list in which no two items have the same identity. */
    ValueType<List<T>> distinct(Function<ValueType<T>, ValueType<List<T>>> asList, Function<T, ?> identity) {
        ValueType<List<T>> list = asList.apply(this);
        return new ValueType<>(list.name, list.shape, value -> {
            Set<Object> seen = new HashSet<>();
            ValueType<T> unseen = map(item -> {
                if (!seen.add(identity.apply(item))) {
                    throw Mistakes.wrong(identity.apply(item).toString(), "is given twice");
                }
                return item;
            });
            return asList.apply(unseen).read(value);
        });
    }

    private ValueType<List<T>> listOf(Function<String, List<String>> divide) {
        return new ValueType<>("list of " + name, new Shape.ListOf(shape), value -> {
            if (value instanceof Map) {
                throw new BadInputException("must be a list, with a dash before each item");
            }
            List<?> items = value instanceof List<?> list ? list : divide.apply(text(value));
            Mistakes mistakes = new Mistakes();
            List<T> read = new ArrayList<>();
            for (int index = 0; index < items.size(); index++) {
                Object item = Objects.requireNonNullElse(items.get(index), "");
                mistakes.attempt(
                        WrittenList.placeOf(value, index),
                        value instanceof List ? "[" + index + "]" : "",
                        () -> read.add(read(item)));
            }
            mistakes.throwIfAny();
            return List.copyOf(read);
        });
    }

    private static String text(@Nullable Object value) {
        if (value instanceof Map || value instanceof List) {
            throw new BadInputException("must be a single value, not a " + (value instanceof Map ? "mapping" : "list"));
        }
        return value == null ? "" : value.toString().strip();
    }
}
