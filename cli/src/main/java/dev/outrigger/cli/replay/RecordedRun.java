package dev.outrigger.cli.replay;

import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.history.CostMeter;
import dev.outrigger.engine.history.CostReport;
import dev.outrigger.engine.history.Gauges;
import dev.outrigger.engine.history.HistoryItem;
import dev.outrigger.engine.history.NodeLives;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.history.PodDemand;
import dev.outrigger.engine.history.Sample;
import dev.outrigger.engine.history.Series;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.simulator.replay.ReplayResult;
import dev.outrigger.simulator.replay.Trace;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A period of the history, as a trace to replay and as the result to hold the replay against. */
public final class RecordedRun implements Consumer<HistoryItem> {
    /** Stands where a replay has its configuration's name. */
    public static final String NAME = "what happened";

    private static final String SOURCE = "the recorded period";
    private static final Duration LONGEST = Duration.ofDays(31);
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final Period asked;
    private final List<HistoryItem> items = new ArrayList<>();

    public RecordedRun(Period asked) {
        if (asked.length().compareTo(LONGEST.plus(MINUTE)) > 0) {
            throw new BadInputException("simulate replays 31 days at most; give a later --since");
        }
        this.asked = asked;
    }

    @Override
    public void accept(HistoryItem item) {
        if (item.time().isBefore(asked.until())) {
            items.add(item);
        }
    }

    /** From the first sample to the last, within what was asked for. */
    public Period period() {
        List<Instant> times = items.stream()
                .filter(Sample.class::isInstance)
                .map(sample -> asked.clamp(sample.time()))
                .toList();
        if (times.isEmpty() || !times.get(0).isBefore(times.get(times.size() - 1))) {
            throw new BadInputException(
                    "the history has no demand " + Phrases.period(asked) + ", so there is nothing to replay");
        }
        return new Period(times.get(0), times.get(times.size() - 1));
    }

    /** The history counts a workload's pods and does not name them, so the oldest is taken to end first. */
    public Trace trace() {
        Period period = period();
        Gauges gauges = new Gauges();
        Map<Series, Deque<Long>> starts = new HashMap<>();
        List<Trace.Row> rows = new ArrayList<>();
        Sample end = new Sample(period.until(), Duration.ZERO, true, Map.of(), List.of());
        for (HistoryItem item : Lists.join(items, List.<HistoryItem>of(end))) {
            long second =
                    Duration.between(period.since(), period.clamp(item.time())).toSeconds();
            if (item instanceof Sample sample) {
                gauges.apply(
                        sample,
                        (series, before, after) -> demandOf(series).ifPresent(demand -> {
                            Deque<Long> open = starts.computeIfAbsent(series, unused -> new ArrayDeque<>());
                            int wanted = after == null ? 0 : after.intValue();
                            TraceLimits.checkRows(SOURCE, Math.max(rows.size(), wanted));
                            while (open.size() < wanted) {
                                open.add(second);
                            }
                            while (open.size() > Math.max(0, wanted)) {
                                rows.add(row(series.name(), demand, open.remove(), second));
                            }
                        }));
            }
        }
        rows.removeIf(row -> row.start() >= row.end());
        if (rows.isEmpty()) {
            throw new BadInputException("no pod ran on a managed or priced node " + Phrases.period(period)
                    + ", so there is nothing to replay");
        }
        TraceLimits.check(SOURCE, rows);
        // A row of no length keeps the replay going to the period's end, even if the last pod has ended before.
        if (rows.stream().noneMatch(row -> row.end() == period.length().toSeconds())) {
            rows.add(new Trace.Row(
                    "",
                    Trace.Kind.DAEMON,
                    period.length().toSeconds(),
                    period.length().toSeconds(),
                    new Trace.Size(0, 0, 0)));
        }
        return new Trace(rows, period.since());
    }

    /** Where the history has a gap, both the trace and this result carry the last figures across it. */
    public NamedResult result(Duration warmUp) {
        Period period = period();
        CostReport whole = measure(period);
        CostReport counted = measure(new Period(period.since().plus(warmUp), period.until()));
        NodeLives lives = new NodeLives();
        items.forEach(lives);
        List<String> notices = new ArrayList<>();
        if (!whole.gaps().isEmpty()) {
            notices.add("no scan recorded "
                    + Phrases.hours(
                            whole.gaps().stream().mapToDouble(Period::hours).sum())
                    + " hours, in which the demand and the cost are taken to have stayed as they were");
        }
        counted.unpriced()
                .forEach(line -> notices.add("the cost leaves out " + Phrases.hours(line.amount()) + " node-hours of "
                        + line.name() + ", which have no price"));
        return new NamedResult(
                NAME,
                new ReplayResult(
                        period.length(),
                        warmUp,
                        counted.total() == 0 && !counted.unpriced().isEmpty() ? null : Double.valueOf(counted.total()),
                        null,
                        counted.points().stream()
                                .mapToInt(CostReport.Point::evictions)
                                .sum(),
                        counted.points().stream()
                                .mapToDouble(point -> 60 * point.hoursRecorded() * point.pendingPods())
                                .sum(),
                        lives.all().stream()
                                .filter(life ->
                                        life.until() == null || life.until().isAfter(period.since()))
                                .map(life -> nodeLife(life, period))
                                .toList(),
                        whole.points().stream()
                                .map(point -> new ReplayResult.Minute(
                                        point.hourlyCost(),
                                        null,
                                        point.nodes(),
                                        point.evictions(),
                                        point.pendingPods()))
                                .toList(),
                        List.of(),
                        notices));
    }

    private CostReport measure(Period period) {
        CostMeter meter = new CostMeter(period, MINUTE, true);
        items.forEach(meter);
        return meter.finish();
    }

    /** The history knows a node from its registration on, which stands for its order too. */
    private static ReplayResult.NodeLife nodeLife(NodeLives.Life life, Period period) {
        long since =
                Duration.between(period.since(), period.clamp(life.since())).toSeconds();
        return new ReplayResult.NodeLife(
                life.group(),
                since,
                since,
                life.until() == null
                        ? null
                        : Long.valueOf(
                                Duration.between(period.since(), life.until()).toSeconds()));
    }

    private static Optional<PodDemand> demandOf(Series series) {
        return series.kind() == Series.Kind.DEMAND ? PodDemand.parse(series.detail()) : Optional.empty();
    }

    private static Trace.Row row(String workload, PodDemand demand, long start, long end) {
        Trace.Kind kind = switch (demand.role()) {
            case MOVABLE -> Trace.Kind.SERVICE;
            case UNMOVABLE -> Trace.Kind.JOB;
            case DAEMON -> Trace.Kind.DAEMON;
        };
        return new Trace.Row(
                workload, kind, start, end, new Trace.Size(demand.millicores(), demand.memoryBytes(), demand.gpus()));
    }
}
