package dev.outrigger.cli.history;

import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.cli.terminal.Tone;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.history.Entry;
import dev.outrigger.engine.history.NodeLives;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.state.Action;
import dev.outrigger.runtime.history.HistoryReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** What the history knows of a node or a pod that the cluster no longer has. Each method returns false, and prints nothing, if it knows nothing. */
public final class GoneExplanation {
    /** A node that registers later than this after a scale-up is not taken to be from it. */
    private static final Duration LONGEST_BOOT = Duration.ofMinutes(20);

    private GoneExplanation() {}

    public static boolean ofNode(Screen screen, String name, HistoryReader history, Period period) {
        NodeLives lives = new NodeLives();
        List<Entry> own = new ArrayList<>();
        List<Entry> scaleUps = new ArrayList<>();
        history.replayFor(name, period, lives.andThen(item -> {
            if (item instanceof Entry entry && (entry.isAboutNode(name) || entry.is(Action.Kind.GREW))) {
                (entry.isAboutNode(name) ? own : scaleUps).add(entry);
            }
        }));
        List<NodeLives.Life> seen =
                lives.all().stream().filter(life -> life.node().equals(name)).toList();
        if (own.isEmpty() && seen.isEmpty()) {
            return false;
        }
        boolean terminated =
                own.stream().anyMatch(entry -> entry.is(Action.Kind.TERMINATED) || entry.is(Action.Kind.REMOVED));
        screen.paragraph(
                Tone.STRONG.of("Node " + name + " "),
                Tone.PLAIN,
                terminated
                        ? "is gone: Outrigger removed it."
                        : "is gone, and the history has no removal of it by Outrigger. The cloud's own history shows who took it.");
        seen.forEach(life -> screen.paragraph(0, Tone.PLAIN, describe(life)));
        seen.stream()
                .flatMap(life -> scaleUps.stream()
                        .filter(entry -> entry.nodeGroup().equals(life.group())
                                && new Period(life.since().minus(LONGEST_BOOT), life.since()).contains(entry.time()))
                        .max(Comparator.comparing(Entry::time))
                        .stream())
                .forEach(entry -> section(screen, "The last scale-up of its group before it joined", List.of(entry)));
        section(screen, "What Outrigger did to it", own);
        return true;
    }

    public static boolean ofPod(Screen screen, String key, HistoryReader history, Period period) {
        List<Entry> own = history.entries(period, entry -> entry.pods().contains(key));
        if (!own.isEmpty()) {
            screen.paragraph(
                    Tone.STRONG.of("Pod " + key + " "),
                    Tone.PLAIN,
                    own.stream().anyMatch(entry -> entry.is(Action.Kind.POD_EVICTED))
                            ? "is gone: Outrigger evicted it."
                            : "is gone, and the history has no eviction of it by Outrigger.");
            section(
                    screen,
                    "Scale-ups for it",
                    own.stream()
                            .filter(entry -> !entry.is(Action.Kind.POD_EVICTED))
                            .toList());
            own.stream()
                    .filter(entry -> entry.is(Action.Kind.POD_EVICTED))
                    .forEach(eviction -> section(
                            screen,
                            "Its eviction",
                            history.entries(
                                    new Period(
                                            eviction.time().minus(Duration.ofHours(1)),
                                            eviction.time().plusSeconds(1)),
                                    entry -> entry.equals(eviction)
                                            || (entry.is(Action.Kind.DRAIN_STARTED)
                                                    && Objects.equals(entry.node(), eviction.node())))));
        }
        return !own.isEmpty();
    }

    private static String describe(NodeLives.Life life) {
        return "Scans saw it in group " + life.group() + " from " + Phrases.time(life.since())
                + (life.until() == null ? "" : " to " + Phrases.time(life.until()))
                + (life.hourlyPrice() == null ? "." : ", at " + Phrases.price(life.hourlyPrice()) + " an hour.");
    }

    private static void section(Screen screen, String title, List<Entry> entries) {
        if (!entries.isEmpty()) {
            screen.heading(title);
            EntryText.print(screen, entries);
        }
    }
}
