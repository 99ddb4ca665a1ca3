package dev.outrigger.engine.history;

import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a {@link TrialReport} from the samples that observing scans took. Give it the history in order. */
public final class TrialMeter implements Consumer<HistoryItem> {
    private static final Series OBSERVING = Series.of(Series.Kind.OBSERVING, "");

    private final Period period;
    private final Gauges gauges = new Gauges();
    private final NodeLives lives = new NodeLives();
    private final TrialScaleUps scaleUps = new TrialScaleUps();
    private final TrialRemovals removals = new TrialRemovals();

    private @Nullable Sample last;
    private double hours;

    public TrialMeter(Period period) {
        this.period = period;
    }

    @Override
    public void accept(HistoryItem item) {
        if (!(item instanceof Sample sample) || !sample.time().isBefore(period.until())) {
            return;
        }
        boolean observed = gauges.values().containsKey(OBSERVING);
        Map<Series, Double> rises = new LinkedHashMap<>();
        Map<Series, Optional<Double>> changes = new LinkedHashMap<>();
        gauges.apply(sample, (series, before, after) -> {
            rises.put(series, Gauges.rise(before, after));
            changes.put(series, Optional.ofNullable(after));
        });
        lives.accept(sample);
        boolean observes = gauges.values().containsKey(OBSERVING);
        // What happened while no scan observed cannot be compared.
        if (last != null
                && observed
                && observes
                && !sample.time().isAfter(last.time().plus(last.validFor()))) {
            hours += new Period(period.clamp(last.time()), period.clamp(sample.time())).hours();
            scaleUps.note(sample.time(), rises, gauges.values());
            changes.forEach((series, value) -> removals.changed(series, value.orElse(null), sample.time()));
        } else {
            removals.endAt(last == null ? sample.time() : last.time());
            if (observes) {
                gauges.values().forEach((series, value) -> removals.changed(series, value, sample.time()));
            }
        }
        last = sample;
    }

    public TrialReport finish() {
        Instant end = last == null ? period.until() : last.time();
        removals.endAt(end);
        return new TrialReport(
                period,
                hours,
                Stream.concat(scaleUps.comparisons(lives.all(), end), removals.comparisons().stream())
                        .filter(comparison -> period.contains(comparison.time()))
                        .sorted(Comparator.comparing(TrialReport.Comparison::time))
                        .toList(),
                removals.notJudged());
    }
}
