package dev.outrigger.engine.config;

import dev.outrigger.engine.model.BadInputException;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operator has paused, by the key {@code paused} or by the annotation on kube-system. */
public enum Pause {
    NOTHING,
    SCALE_UP,
    SCALE_DOWN,
    EVERYTHING;

    /** Any unknown value pauses everything, so that "yes" or "1" typed in an emergency works too. */
    public static Pause ofAnnotation(@Nullable String value) {
        return value == null || value.equalsIgnoreCase("false")
                ? NOTHING
                : part(value).orElse(EVERYTHING);
    }

    static Pause parse(String text) {
        try {
            return part(text).orElseGet(() -> Scalars.bool(text) ? EVERYTHING : NOTHING);
        } catch (BadInputException notABoolean) {
            throw Mistakes.wrong(text, "is not true, false, scale-up or scale-down");
        }
    }

    private static Optional<Pause> part(String text) {
        return Stream.of(SCALE_UP, SCALE_DOWN)
                .filter(part -> part.toString().equalsIgnoreCase(text))
                .findFirst();
    }

    /** The value as a configuration has it. */
    @Override
    public String toString() {
        return this == NOTHING ? "false" : this == EVERYTHING ? "true" : ValueType.spelling(this);
    }
}
