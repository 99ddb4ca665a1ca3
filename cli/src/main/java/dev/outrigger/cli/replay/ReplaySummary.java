package dev.outrigger.cli.replay;

import static dev.outrigger.cli.text.Phrases.count;
import static dev.outrigger.cli.text.Phrases.number;

import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.config.Durations;
import dev.outrigger.simulator.replay.ReplayResult;
import dev.outrigger.simulator.replay.ReplayResult.Unplaceable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One replay's totals, as the text and the page show them. */
public record ReplaySummary(
        String config, String cost, String bound, String ratio, String evictions, String pending, String ordered) {
    public static final String BOUND_MEANS =
            "The bound is the price of the cheapest fractional nodes for each minute's requests. "
                    + "No autoscaler that runs every pod can pay less.";

    private static final String LEFT_OUT =
            "A replay of the history has each workload's requests and pod count, about once a minute. It leaves out node selectors, tolerations, affinities, "
                    + "volumes, priorities and PodDisruptionBudgets, as well as failed launches, Spot interruptions and changes of price. Replay the unchanged configuration too, and compare the two replays.";

    private static final String UNKNOWN = "unknown";
    private static final int MAX_NAMES = 5;

    public static ReplaySummary of(NamedResult run) {
        ReplayResult result = run.result();
        Double ratio = result.costOverBound();
        long ordered = result.nodes().stream()
                .filter(node -> node.orderedAt() >= result.warmUp().toSeconds())
                .count();
        return new ReplaySummary(
                run.config(),
                money(result.cost()),
                money(result.bound()),
                ratio == null ? "-" : String.format(Locale.ROOT, "%.2f", ratio),
                number(result.evictions()),
                number(Math.round(result.podMinutesPending())),
                number(ordered));
    }

    public static String period(ReplayResult result) {
        return "Replayed " + Durations.format(result.length()) + "."
                + (result.warmUp().isZero()
                        ? ""
                        : " The totals leave out a warm-up of " + Durations.format(result.warmUp()) + ".");
    }

    /** Each run's notices and unplaceable pods. With several runs, each line names its configuration. */
    public static List<String> notices(List<NamedResult> runs) {
        List<String> lines = new ArrayList<>();
        for (NamedResult run : runs) {
            String prefix = runs.size() == 1 ? "" : run.config() + ": ";
            run.result().notices().forEach(notice -> lines.add(prefix + notice));
            List<Unplaceable> unplaceable = run.result().unplaceable();
            if (!unplaceable.isEmpty()) {
                int pods = unplaceable.stream().mapToInt(Unplaceable::pods).sum();
                List<String> names =
                        unplaceable.stream().map(Unplaceable::workload).toList();
                lines.add(prefix + "no group can hold " + count(pods, "pod") + " of " + Phrases.some(names, MAX_NAMES)
                        + ". Such pods count as pending, and the bound leaves them out");
            }
        }
        if (runs.get(0).config().equals(RecordedRun.NAME)) {
            lines.add(LEFT_OUT);
        }
        return lines;
    }

    private static String money(@Nullable Double amount) {
        return amount == null ? UNKNOWN : Phrases.money(amount);
    }
}
