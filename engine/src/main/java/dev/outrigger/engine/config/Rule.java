package dev.outrigger.engine.config;

import dev.outrigger.engine.model.BadInputException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A check across keys. Its error is reported at {@code subject}, or at {@code other} if only that key is in the file.
 */
record Rule(Option<?> subject, Option<?> other, Consumer<Values> check) {
    Rule(Option<?> subject, Consumer<Values> check) {
        this(subject, subject, check);
    }

    static <T extends Comparable<T>> Rule notAbove(Option<T> lower, Option<T> upper, Function<T, String> format) {
        return new Rule(lower, upper, values -> {
            if (values.get(lower).compareTo(values.get(upper)) > 0) {
                throw new BadInputException(format.apply(values.get(lower)) + " is above " + upper.key() + ", which is "
                        + format.apply(values.get(upper)));
            }
        });
    }

    /** Forbids setting both options. An option that is explicitly set to its default does not count. */
    static Rule exclusive(Option<?> one, Option<?> other) {
        return new Rule(one, other, values -> {
            if (isChanged(values, one) && isChanged(values, other)) {
                throw new BadInputException("cannot be given together with " + other.key());
            }
        });
    }

    static Rule refusing(Option<?> subject, Predicate<Values> wrong, String problem) {
        return new Rule(subject, values -> {
            if (wrong.test(values)) {
                throw new BadInputException(problem);
            }
        });
    }

    static Rule forItsProviders(Option<?> option) {
        return new Rule(option, values -> {
            ProviderName provider = values.get(ProviderOptions.PROVIDER);
            // Turning a feature off asks nothing of the provider, whatever the default is.
            boolean used =
                    values.get(option) instanceof Boolean on ? on && values.isGiven(option) : isChanged(values, option);
            if (used && !option.providers().contains(provider)) {
                throw new BadInputException("is for provider "
                        + option.providers().stream().map(ValueType::spelling).collect(Collectors.joining(", "))
                        + ", but provider is " + ValueType.spelling(provider));
            }
        });
    }

    private static boolean isChanged(Values values, Option<?> option) {
        return !values.get(option).equals(option.defaultValue());
    }
}
