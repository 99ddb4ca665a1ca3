package dev.outrigger.engine.history;

import dev.outrigger.engine.cluster.ListPrices;
import dev.outrigger.engine.history.CostReport.Line;
import dev.outrigger.engine.history.Series.Kind;
import dev.outrigger.engine.state.Action;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds up the samples of a period. Give it the history in order, from the full sample before the period's start. */
public final class CostMeter implements Consumer<HistoryItem> {
    private static final Set<Kind> SUMMED = EnumSet.of(
            Kind.INSTANCES, Kind.UNPRICED, Kind.COST, Kind.WORKLOAD, Kind.IDLE, Kind.SCHEDULE_SAVING, Kind.PENDING);

    /** The sums over one step of the period. */
    private static final class Step {
        final Map<Kind, Double> byKind = new EnumMap<>(Kind.class);
        double hours;
        int evictions;

        CostReport.Point means() {
            return new CostReport.Point(
                    hours, mean(Kind.COST), mean(Kind.IDLE), mean(Kind.INSTANCES), mean(Kind.PENDING), evictions);
        }

        private double mean(Kind kind) {
            return byKind.getOrDefault(kind, 0.0) / hours;
        }
    }

    private final Period period;
    private final Duration stepLength;
    private final boolean bridgesGaps;
    private final Gauges gauges = new Gauges();
    private final ReplacementSavings savings = new ReplacementSavings();
    private final List<Step> steps;
    private final List<Period> gaps = new ArrayList<>();
    private final Map<Kind, Double> levels = new EnumMap<>(Kind.class);

    /** Each series' sum is this plus its current value times {@link #hours}, so that a sample costs only its changes. */
    private final Map<Series, Double> offsets = new HashMap<>();

    private double hours;
    private Instant reached;
    private Instant validUntil = Instant.MIN;

    /** With {@code bridgesGaps}, the last figures before a gap count for all of it. */
    public CostMeter(Period period, Duration stepLength, boolean bridgesGaps) {
        this.period = period;
        this.stepLength = stepLength;
        this.bridgesGaps = bridgesGaps;
        reached = period.since();
        steps = Stream.generate(Step::new)
                .limit(period.length().minusNanos(1).dividedBy(stepLength) + 1)
                .toList();
    }

    @Override
    public void accept(HistoryItem item) {
        if (item instanceof Sample sample && sample.time().isBefore(period.until())) {
            advanceTo(period.clamp(sample.time()));
            gauges.apply(sample, this::changed);
            validUntil = sample.time().plus(sample.validFor());
        } else if (item instanceof Entry entry && period.contains(entry.time())) {
            stepAt(entry.time()).evictions += entry.is(Action.Kind.POD_EVICTED) ? 1 : 0;
            savings.note(entry, levels.getOrDefault(Kind.COST, 0.0));
        }
    }

    public CostReport finish() {
        advanceTo(period.until());
        List<Line> groups = lines(Kind.COST);
        List<Line> workloads = lines(Kind.WORKLOAD);
        Map<String, Double> namespaces = workloads.stream()
                .collect(Collectors.toMap(line -> line.name().split("/", -1)[0], Line::amount, Double::sum));
        return new CostReport(
                period,
                hours,
                List.copyOf(gaps),
                CostReport.sum(groups),
                groups,
                lines(Kind.INSTANCES),
                ranked(namespaces),
                workloads,
                lines(Kind.IDLE),
                lines(Kind.SCHEDULE_SAVING),
                ranked(savings.byGroup()),
                lines(Kind.UNPRICED),
                stepLength,
                steps.stream().map(Step::means).toList());
    }

    private void changed(Series series, @Nullable Double before, @Nullable Double after) {
        if (SUMMED.contains(series.kind())) {
            double rise = Gauges.rise(before, after);
            levels.merge(series.kind(), rise, Double::sum);
            offsets.merge(series, -rise * hours, Double::sum);
        }
    }

    private void advanceTo(Instant time) {
        if (!time.isAfter(reached)) {
            return;
        }
        Instant recorded = new Period(reached, time).clamp(validUntil);
        if (recorded.isBefore(time)) {
            gaps.add(new Period(recorded, time));
        }
        Instant end = bridgesGaps ? time : recorded;
        while (reached.isBefore(end)) {
            Instant nextStep = period.since().plus(stepLength.multipliedBy(indexAt(reached) + 1L));
            Period part = new Period(reached, nextStep.isBefore(end) ? nextStep : end);
            Step step = stepAt(reached);
            step.hours += part.hours();
            levels.forEach((kind, level) -> step.byKind.merge(kind, level * part.hours(), Double::sum));
            savings.pass(part, levels.getOrDefault(Kind.COST, 0.0));
            hours += part.hours();
            reached = part.until();
        }
        reached = time;
    }

    private int indexAt(Instant time) {
        return (int) (Duration.between(period.since(), time).toMillis() / stepLength.toMillis());
    }

    private Step stepAt(Instant time) {
        return steps.get(indexAt(time));
    }

    private List<Line> lines(Kind kind) {
        return ranked(offsets.entrySet().stream()
                .filter(offset -> offset.getKey().kind() == kind)
                .map(offset -> new Line(
                        offset.getKey().name(),
                        offset.getKey().detail(),
                        offset.getValue() + gauges.values().getOrDefault(offset.getKey(), 0.0) * hours)));
    }

    private static List<Line> ranked(Map<String, Double> amounts) {
        return ranked(amounts.entrySet().stream().map(amount -> new Line(amount.getKey(), "", amount.getValue())));
    }

    private static List<Line> ranked(Stream<Line> lines) {
        return lines.filter(line -> line.amount() > ListPrices.ROUNDING)
                .sorted(Comparator.comparing((Line line) -> -line.amount())
                        .thenComparing(Line::name)
                        .thenComparing(Line::detail))
                .toList();
    }
}
