package dev.outrigger.engine.settings;

import dev.outrigger.engine.BadInputException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How a value is spelt. A value arrives as a tree of strings, lists and maps.
 *
 * @param name for the reference page, such as "duration"
 * @param reader throws {@link BadInputException} with what is wrong; the caller adds the key
 */
public record ValueType<T>(String name, Function<Object, T> reader) {
    static final ValueType<String> ANYTHING = new ValueType<>("anything", String::valueOf);
    public static final ValueType<String> TEXT = scalar("text", text -> text);
    public static final ValueType<Boolean> BOOLEAN = scalar("boolean", text -> switch (text.toLowerCase(Locale.ROOT)) {
        case "true" -> true;
        case "false" -> false;
        default -> throw new BadInputException("'" + text + "' is neither true nor false");
    });
    public static final ValueType<Duration> DURATION = scalar("duration", Durations::parse);
    public static final ValueType<Integer> INTEGER = integer(Integer.MIN_VALUE);
    public static final ValueType<Integer> COUNT = integer(0);
    public static final ValueType<Double> RATIO = number(1);
    public static final ValueType<Range> RANGE = scalar("min:max", ValueType::range);

    public T parse(Object value) {
        return reader.apply(value);
    }

    static <T> ValueType<T> scalar(String name, Function<String, T> reader) {
        return new ValueType<>(name, value -> reader.apply(value.toString().strip()));
    }

    static ValueType<Integer> integer(int least) {
        return scalar("integer", Integer::valueOf);
    }

    static ValueType<Double> number(double most) {
        return scalar("number", Double::valueOf);
    }

    static <E extends Enum<E>> ValueType<E> choice(Class<E> choices) {
        return scalar(
                "choice",
                text -> Enum.valueOf(choices, text.toUpperCase(Locale.ROOT).replace('-', '_')));
    }

    /** A list, or one text with commas. */
    ValueType<List<T>> list() {
        return new ValueType<>(
                "list of " + name,
                value -> (value instanceof List<?> items
                                ? items.stream()
                                : Arrays.stream(value.toString().split(",")).filter(item -> !item.isBlank()))
                        .map(this::parse)
                        .toList());
    }

    /** A list, or one text whose commas belong to it. */
    ValueType<List<T>> repeated() {
        return new ValueType<>(
                "list of " + name,
                value -> (value instanceof List<?> items
                                ? items.stream()
                                : Stream.of(value)
                                        .filter(item -> !item.toString().isBlank()))
                        .map(this::parse)
                        .toList());
    }

    static Range range(String text) {
        String[] parts = text.split(":", 2);
        return new Range(Long.parseLong(parts[0]), Long.parseLong(parts[1]));
    }
}
