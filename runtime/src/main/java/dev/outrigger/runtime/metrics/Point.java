package dev.outrigger.runtime.metrics;

import java.util.List;
import java.util.Map;

/** One series of an {@link Instrument}, at one time. */
public sealed interface Point {
    Instrument instrument();

    record Amount(Instrument instrument, Map<String, String> attributes, double value) implements Point {}

    /** {@code counts} has one item for each upper bound, and a last one for all above them. They are not cumulative. */
    record Histogram(Instrument instrument, List<Integer> bounds, List<Long> counts, double sum) implements Point {
        long count() {
            return counts.stream().mapToLong(Long::longValue).sum();
        }
    }
}
