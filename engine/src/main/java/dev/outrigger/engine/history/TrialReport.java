package dev.outrigger.engine.history;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an observing Outrigger would have done, beside what happened.
 *
 * @param comparisons oldest first
 * @param notJudged the nodes that others removed and that were in none of Outrigger's groups
 */
public record TrialReport(Period period, double hoursObserved, List<Comparison> comparisons, int notJudged) {

    public enum Subject {
        SCALE_UP,
        SCALE_DOWN
    }

    /**
     * One scale-up, or one node's removal.
     *
     * @param hourlyDifference what Outrigger's choice costs more in an hour, or less if negative; null if a price is unknown
     * @param hours how long the difference lasted; null if nothing shows that
     */
    public record Comparison(
            Instant time,
            Subject subject,
            boolean agreed,
            String outrigger,
            String actual,
            @Nullable Double hourlyDifference,
            @Nullable Double hours) {

        public @Nullable Double costDifference() {
            return hourlyDifference == null || hours == null ? null : Double.valueOf(hourlyDifference * hours);
        }
    }

    public List<Comparison> differences() {
        return comparisons.stream().filter(comparison -> !comparison.agreed()).toList();
    }

    /** The sum of the differences whose cost is known. */
    public double costDifference() {
        return comparisons.stream()
                .map(Comparison::costDifference)
                .filter(Objects::nonNull)
                .mapToDouble(Double::doubleValue)
                .sum();
    }
}
