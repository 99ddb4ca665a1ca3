package dev.outrigger.engine.history;

import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.history.TrialReport.Comparison;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Compares the nodes that Outrigger would have removed with those that went. */
final class TrialRemovals {
    /** Two removals of a node agree if they are this close. Timers and cool-downs of equal settings differ by less. */
    private static final Duration SAME_TIME = Duration.ofMinutes(15);

    private record Verdict(String text, Instant since) {}

    private final Map<String, Verdict> verdicts = new LinkedHashMap<>();
    private final Map<String, Double> prices = new HashMap<>();
    private final List<Comparison> comparisons = new ArrayList<>();
    private int notJudged;

    void changed(Series series, @Nullable Double value, Instant time) {
        String node = series.name();
        if (series.kind() == Series.Kind.VERDICT && value != null) {
            Verdict earlier = verdicts.get(node);
            if (earlier == null || !earlier.text().equals(series.detail())) {
                verdicts.put(node, new Verdict(series.detail(), time));
                stayed(node, earlier, time);
            }
        } else if (series.kind() == Series.Kind.NODE && value != null) {
            prices.put(node, value);
        } else if (series.kind() == Series.Kind.NODE && verdicts.containsKey(node)) {
            went(node, verdicts.remove(node), time);
        }
    }

    /** Closes the comparisons of the nodes that are still there. */
    void endAt(Instant time) {
        verdicts.forEach((node, verdict) -> stayed(node, verdict, time));
        verdicts.clear();
    }

    List<Comparison> comparisons() {
        return comparisons;
    }

    int notJudged() {
        return notJudged;
    }

    private void stayed(String node, @Nullable Verdict verdict, Instant until) {
        if (verdict != null && isOverdue(verdict, until)) {
            comparisons.add(savedSince(verdict, node, "kept it", until));
        }
    }

    private void went(String node, Verdict verdict, Instant time) {
        if (verdict.text().equals(ReasonCode.NOT_AUTOSCALED.code())) {
            notJudged++;
        } else if (isOverdue(verdict, time)) {
            comparisons.add(savedSince(
                    verdict,
                    node,
                    "removed it "
                            + Durations.format(
                                    Duration.between(verdict.since(), time).truncatedTo(ChronoUnit.MINUTES)) + " later",
                    time));
        } else if (verdict.text().equals(ScanSampler.REMOVE) || verdict.text().equals(ScanSampler.UNNEEDED)) {
            comparisons.add(new Comparison(
                    time, TrialReport.Subject.SCALE_DOWN, true, "remove " + node, "removed it", 0.0, 0.0));
        } else {
            comparisons.add(new Comparison(
                    time,
                    TrialReport.Subject.SCALE_DOWN,
                    false,
                    "keep " + node + " (" + verdict.text() + ")",
                    "removed it",
                    priceOf(node, 1),
                    null));
        }
    }

    private static boolean isOverdue(Verdict verdict, Instant time) {
        return verdict.text().equals(ScanSampler.REMOVE)
                && time.isAfter(verdict.since().plus(SAME_TIME));
    }

    private Comparison savedSince(Verdict verdict, String node, String actual, Instant until) {
        return new Comparison(
                verdict.since(),
                TrialReport.Subject.SCALE_DOWN,
                false,
                "remove " + node,
                actual,
                priceOf(node, -1),
                new Period(verdict.since(), until).hours());
    }

    private @Nullable Double priceOf(String node, int sign) {
        double price = prices.getOrDefault(node, Series.NO_PRICE);
        return price == Series.NO_PRICE ? null : Double.valueOf(sign * price);
    }
}
