package dev.outrigger.runtime;

import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.state.State;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/** Builds a state in which every component of every record is set, each to a value of its own. */
final class FullState {
    private int next;

    static State build() {
        return (State) new FullState().value(State.class, "state", 0);
    }

    private Object value(Type type, String name, int position) {
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            if (generic.getRawType() == Map.class) {
                return Map.of(value(arguments[0], "key", 0), value(arguments[1], name, 0));
            }
            return IntStream.range(0, variants(arguments[0]))
                    .mapToObj(index -> value(arguments[0], name, index))
                    .toList();
        }
        Class<?> plain = (Class<?>) type;
        if (plain.isRecord()) {
            return record(plain, position);
        }
        if (plain.isEnum()) {
            return plain.getEnumConstants()[position % plain.getEnumConstants().length];
        }
        next++;
        return switch (plain.getSimpleName()) {
            case "String" -> name + "-" + next;
            case "int", "Integer" -> (Object) next;
            case "long", "Long" -> (Object) (long) next;
            case "double", "Double" -> (Object) (next / 4.0);
            case "boolean" -> true;
            case "Instant" -> Instant.parse("2026-06-01T12:00:00.250Z").plusSeconds(next);
            case "Duration" -> Duration.ofSeconds(next);
            case "Labels" -> Labels.of("label", "value-" + next);
            case "Resources" -> Resources.of(next, 1L << 34);
            default -> throw new AssertionError("no sample of " + plain);
        };
    }

    private Object record(Class<?> type, int position) {
        RecordComponent[] components = type.getRecordComponents();
        try {
            return type.getConstructor(Arrays.stream(components)
                            .map(RecordComponent::getType)
                            .toArray(Class<?>[]::new))
                    .newInstance(Arrays.stream(components)
                            .map(part -> value(part.getGenericType(), part.getName(), position))
                            .toArray());
        } catch (ReflectiveOperationException failure) {
            throw new LinkageError(type.getName(), failure);
        }
    }

    /** Enough elements to show every constant of the element's enums, since their names are stored too. */
    private static int variants(Type element) {
        if (!(element instanceof Class<?> type) || !type.isRecord()) {
            return 1;
        }
        return Arrays.stream(type.getRecordComponents())
                .map(RecordComponent::getType)
                .filter(Class::isEnum)
                .mapToInt(choice -> choice.getEnumConstants().length)
                .max()
                .orElse(1);
    }
}
