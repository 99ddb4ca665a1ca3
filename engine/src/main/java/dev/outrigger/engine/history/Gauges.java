package dev.outrigger.engine.history;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The current value of each {@link Series}, as a run of {@link Sample}s leaves it. */
public final class Gauges {

    /** A value is null while its series is not set. */
    @FunctionalInterface
    public interface Observer {
        void changed(Series series, @Nullable Double before, @Nullable Double after);
    }

    private final Map<Series, Double> values = new LinkedHashMap<>();

    public Map<Series, Double> values() {
        return Collections.unmodifiableMap(values);
    }

    /** The sample that would bring these values to {@code full}'s. */
    public Sample changesTo(Sample full) {
        Map<Series, Double> set = new LinkedHashMap<>(full.set());
        set.entrySet().removeIf(value -> value.getValue().equals(values.get(value.getKey())));
        return new Sample(
                full.time(),
                full.validFor(),
                false,
                set,
                values.keySet().stream()
                        .filter(series -> !full.set().containsKey(series))
                        .toList());
    }

    public void apply(Sample sample, Observer observer) {
        Sample changes = sample.full() ? changesTo(sample) : sample;
        for (Series series : changes.unset()) {
            Double before = values.remove(series);
            if (before != null) {
                observer.changed(series, before, null);
            }
        }
        changes.set().forEach((series, value) -> observer.changed(series, values.put(series, value), value));
    }

    /** How much a value rose, with an absent one as zero. */
    public static double rise(@Nullable Double before, @Nullable Double after) {
        return Objects.requireNonNullElse(after, 0.0) - Objects.requireNonNullElse(before, 0.0);
    }
}
