package dev.outrigger.cli.html;

import dev.outrigger.cli.html.Chart.Series;
import dev.outrigger.cli.replay.NamedResult;
import dev.outrigger.cli.replay.RecordedRun;
import dev.outrigger.cli.replay.ReplaySummary;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.simulator.replay.ReplayResult;
import dev.outrigger.simulator.replay.ReplayResult.Minute;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Replays of one trace as one self-contained HTML page, with no script. */
public final class ReplayPage {
    private static final int MAX_POINTS = 400;
    private static final int COLOURS = 6;

    record Page(
            String style,
            String trace,
            String headline,
            String period,
            List<String> notices,
            List<Total> totals,
            String boundMeans,
            List<Chart> charts) {}

    record Total(String style, ReplaySummary summary) {}

    private final List<NamedResult> runs;
    private final int minutesPerPoint;
    private final Chart.Axis axis;

    private ReplayPage(List<NamedResult> runs) {
        ReplayResult first = runs.get(0).result();
        this.runs = runs;
        this.minutesPerPoint = (first.minutes().size() + MAX_POINTS - 1) / MAX_POINTS;
        this.axis = new Chart.Axis(first.length(), first.warmUp(), Duration.ofMinutes(minutesPerPoint), null);
    }

    public static void write(Writer out, String trace, List<NamedResult> runs) {
        ReplayPage page = new ReplayPage(runs);
        Templates.fill(
                "replay.mustache",
                new Page(
                        Templates.resource("plan.css") + Templates.resource("replay.css"),
                        trace,
                        page.headline(),
                        ReplaySummary.period(runs.get(0).result()),
                        ReplaySummary.notices(runs),
                        page.each(run -> new Total(style(run), ReplaySummary.of(runs.get(run)))),
                        ReplaySummary.BOUND_MEANS,
                        page.charts()),
                out);
    }

    private String headline() {
        if (runs.size() > 1) {
            return runs.get(0).config().equals(RecordedRun.NAME)
                    ? "What happened, beside " + Phrases.count(runs.size() - 1, "replay")
                    : runs.size() + " configurations on one trace";
        }
        ReplayResult result = runs.get(0).result();
        ReplaySummary summary = ReplaySummary.of(runs.get(0));
        return "Cost " + summary.cost()
                + (result.costOverBound() == null ? "" : ", " + summary.ratio() + " times the bound") + ", with "
                + Phrases.count(result.evictions(), "eviction");
    }

    private List<Chart> charts() {
        String mean =
                minutesPerPoint == 1 ? "the mean of each minute" : "the mean of each " + minutesPerPoint + " minutes";
        List<Series> money = new ArrayList<>(bounds());
        money.addAll(series(run -> means(run, minute -> orNaN(minute.hourlyCost()))));
        return List.of(
                Chart.of("Cost per hour", "the bound is dashed", axis, money),
                Chart.of(
                        "Nodes",
                        "those that are paid for, ready or not",
                        axis,
                        series(run -> means(run, Minute::nodes))),
                Chart.of("Evictions", "the sum so far", axis, series(this::evictionsSoFar)),
                Chart.of("Pending pods", mean, axis, series(run -> means(run, Minute::pendingPods))));
    }

    /** Configurations with the same groups have the same bound, which is drawn once. */
    private List<Series> bounds() {
        List<Series> bounds = each(run -> new Series(
                "The bound of " + runs.get(run).config(),
                "bound " + style(run),
                means(run, minute -> orNaN(minute.hourlyBound()))));
        bounds = bounds.stream()
                .filter(bound -> bound.values().stream().anyMatch(value -> !value.isNaN()))
                .toList();
        List<Double> first = bounds.isEmpty() ? List.of() : bounds.get(0).values();
        return bounds.stream().allMatch(bound -> bound.values().equals(first))
                ? List.of(new Series("The bound", "bound", first))
                : bounds;
    }

    private List<Series> series(IntFunction<List<Double>> values) {
        return each(run -> new Series(runs.get(run).config(), style(run), values.apply(run)));
    }

    private List<Double> means(int run, ToDoubleFunction<Minute> value) {
        return points(run).stream()
                .map(point -> point.stream().mapToDouble(value).average().orElseThrow())
                .toList();
    }

    private List<Double> evictionsSoFar(int run) {
        List<Double> sums = new ArrayList<>();
        double sum = 0;
        for (List<Minute> point : points(run)) {
            sum += point.stream().mapToInt(Minute::evictions).sum();
            sums.add(sum);
        }
        return sums;
    }

    private List<List<Minute>> points(int run) {
        List<Minute> minutes = runs.get(run).result().minutes();
        return IntStream.iterate(0, from -> from < minutes.size(), from -> from + minutesPerPoint)
                .mapToObj(from -> minutes.subList(from, Math.min(minutes.size(), from + minutesPerPoint)))
                .toList();
    }

    private <T> List<T> each(IntFunction<T> ofRun) {
        return IntStream.range(0, runs.size()).mapToObj(ofRun).toList();
    }

    private static String style(int run) {
        return "run" + run % COLOURS;
    }

    private static double orNaN(@Nullable Double amount) {
        return Objects.requireNonNullElse(amount, Double.NaN);
    }
}
