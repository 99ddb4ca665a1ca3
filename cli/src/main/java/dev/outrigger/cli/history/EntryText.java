package dev.outrigger.cli.history;

import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.cli.terminal.Tone;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.explain.ScaleUpCause;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.history.Entry;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.CommandReason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The words for an {@link Entry}, which the text and the page share. */
public final class EntryText {
    private static final int MOST_WORKLOADS = 10;

    private EntryText() {}

    public static void print(Screen screen, List<Entry> entries) {
        for (Entry entry : entries) {
            screen.paragraph(
                    Tone.FAINT
                            .of(Phrases.time(entry.time()) + "  ")
                            .then(Tone.STRONG, kind(entry))
                            .then("  "),
                    Tone.PLAIN,
                    entry.is(Action.Kind.POD_EVICTED) ? entry.message() : subject(entry) + ": " + entry.message());
            causes(entry).forEach(cause -> screen.paragraph(4, Tone.PLAIN, cause));
        }
    }

    /** {@code drainStarted} as {@code drain started}. */
    static String kind(Entry entry) {
        return entry.kind().replaceAll("(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
    }

    static String subject(Entry entry) {
        return entry.node() == null
                ? entry.nodeGroup()
                : entry.node() + (entry.nodeGroup().isEmpty() ? "" : " of " + entry.nodeGroup());
    }

    /** One line for the reason, one for the workloads, and one for each option. */
    static List<String> causes(Entry entry) {
        List<String> lines = new ArrayList<>();
        if (entry.is(Action.Kind.POD_EVICTED)) {
            return lines;
        }
        if (entry.reason() != null && entry.workloads().isEmpty()) {
            lines.add("Reason: "
                    + Arrays.stream(CommandReason.values())
                            .filter(reason -> Words.spelling(reason).equals(entry.reason()))
                            .map(CommandReason::description)
                            .findFirst()
                            .orElse(entry.reason()));
        }
        if (!entry.workloads().isEmpty()) {
            lines.add((entry.options().isEmpty() ? "Pods to move: " : "For: ")
                    + Phrases.some(
                            entry.workloads().stream()
                                    .map(workload ->
                                            workload.name() + " (" + Phrases.count(workload.pods(), "pod") + ")")
                                    .toList(),
                            MOST_WORKLOADS));
        }
        entry.options().forEach(option -> lines.add(option(option)));
        return lines;
    }

    private static String option(ScaleUpCause.Option option) {
        String name = option.offering() == null ? option.nodeGroup() : option.offering() + " of " + option.nodeGroup();
        String price =
                option.hourlyPrice() == null ? "price unknown" : Phrases.price(option.hourlyPrice()) + " an hour each";
        if (option.nodes() == null) {
            return "Ruled out: " + name + ", " + price + ": " + option.ruledOut();
        }
        return (option.chosen() ? "Chosen: " + name + ", " : "Not chosen: " + name + ", at least ")
                + Phrases.count(option.nodes(), "node") + ", " + price
                + option.hourlyTotal()
                        .map(total -> ", " + Phrases.price(total) + " in all")
                        .orElse("");
    }
}
