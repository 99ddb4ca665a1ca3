package dev.outrigger.cli.history;

import dev.outrigger.cli.text.Phrases;
import dev.outrigger.cli.text.Sheet;
import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.history.Entry;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.state.Action;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The page of {@code history}. */
public final class HistorySheet {
    private static final int MOST_STEPS = 48;

    private HistorySheet() {}

    public static String headline(List<Entry> entries) {
        return Phrases.count(
                        (long) entries.stream().mapToDouble(HistorySheet::added).sum(), "node") + " added, "
                + Phrases.number((long)
                        entries.stream().mapToDouble(one(Action.Kind.REMOVED)).sum()) + " removed, "
                + Phrases.count(
                        (long) entries.stream()
                                .mapToDouble(one(Action.Kind.POD_EVICTED))
                                .sum(),
                        "pod") + " evicted";
    }

    public static Sheet of(Period asked, List<Entry> entries, List<String> notices) {
        Period period = entries.isEmpty()
                ? asked
                : new Period(
                        entries.get(0).time(),
                        entries.get(entries.size() - 1).time().plusSeconds(60));
        Duration step = Sheet.stepFor(period, MOST_STEPS);
        Sheet.Plot plot = new Sheet.Plot(
                "Nodes added and removed in each " + Durations.format(step),
                period,
                step,
                List.of(
                        new Sheet.Curve("added", sums(entries, HistorySheet::added, period, step)),
                        new Sheet.Curve("removed", sums(entries, one(Action.Kind.REMOVED), period, step))));
        List<Sheet.Row> rows = entries.stream()
                .map(entry -> Sheet.Row.of(
                        Phrases.time(entry.time()),
                        EntryText.kind(entry),
                        EntryText.subject(entry),
                        entry.message(),
                        String.join("\n", EntryText.causes(entry))))
                .toList();
        return new Sheet(
                "history",
                headline(entries),
                List.of("What scans did " + Phrases.period(asked) + "."),
                notices,
                entries.isEmpty() ? List.of() : List.of(plot),
                List.of(new Sheet.Section(
                        "Actions, oldest first", "", List.of("Time", "Action", "Subject", "Details", "Cause"), rows)));
    }

    private static double added(Entry entry) {
        return entry.is(Action.Kind.GREW) && entry.from() != null && entry.to() != null ? entry.to() - entry.from() : 0;
    }

    private static ToDoubleFunction<Entry> one(Action.Kind kind) {
        return entry -> entry.is(kind) ? 1 : 0;
    }

    private static List<Double> sums(
            List<Entry> entries, ToDoubleFunction<Entry> amount, Period period, Duration step) {
        double[] sums = new double[(int) period.length().dividedBy(step) + 1];
        entries.forEach(entry ->
                sums[(int) Duration.between(period.since(), entry.time()).dividedBy(step)] +=
                        amount.applyAsDouble(entry));
        return Arrays.stream(sums).boxed().toList();
    }
}
