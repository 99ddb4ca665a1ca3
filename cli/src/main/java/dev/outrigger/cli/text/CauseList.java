package dev.outrigger.cli.text;

import dev.outrigger.cli.overview.Cause;
import dev.outrigger.cli.overview.Overview;
import dev.outrigger.cli.overview.Phrases;
import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.cli.terminal.Text;
import dev.outrigger.cli.terminal.Tone;
import java.util.List;
import java.util.function.Function;

/** Ranked causes, each with a count in the margin, its chief culprits and its remedy. */
final class CauseList {
    private static final int MARGIN = 15;
    private static final int MOST_CULPRITS = 3;
    private static final int MOST_NAMES = 2;

    private final Screen screen;
    private final Excerpt excerpt;

    CauseList(Screen screen, Excerpt excerpt) {
        this.screen = screen;
        this.excerpt = excerpt;
    }

    void ofNodes(String title, Overview overview) {
        print(
                title,
                overview.blockers(),
                "node",
                culprit -> holdsNodes(culprit)
                        + overview.costOrUnknown(culprit.held())
                                .map(cost -> ", at " + cost)
                                .orElse(""));
    }

    void ofPods(String title, List<Cause> causes) {
        print(title, causes, "pod", culprit -> Phrases.some(culprit.held(), 1));
    }

    /** Waiting has no culprit, so one sample tells how long. */
    void ofWaits(String title, List<Cause> causes) {
        if (!causes.isEmpty()) {
            screen.heading(title);
        }
        for (Cause cause : causes) {
            Cause.Culprit first = cause.culprits().get(0);
            screen.paragraph(
                    margin(cause.held().size(), "node")
                            .then(Tone.GOOD, cause.code().code())
                            .then("  "),
                    Tone.PLAIN,
                    (cause.held().size() == 1 ? "" : "e.g. ") + first.held().get(0) + ": "
                            + first.sample().message());
        }
    }

    void count(int amount, String noun, Text what) {
        screen.line(margin(amount, noun).then(what));
    }

    private void print(String title, List<Cause> causes, String noun, Function<Cause.Culprit, String> describe) {
        if (causes.isEmpty()) {
            return;
        }
        screen.heading(title);
        for (Cause cause : causes) {
            if (!cause.equals(causes.get(0))) {
                screen.blank();
            }
            boolean shared = cause.alone() < cause.held().size();
            screen.paragraph(
                    margin(cause.held().size(), noun)
                            .then(Tone.WARNING, cause.code().code())
                            .then("  "),
                    Tone.PLAIN,
                    cause.code().summary()
                            + (shared && cause.alone() > 0
                                    ? " The only cause for " + Phrases.number(cause.alone()) + "."
                                    : ""));
            List<Cause.Culprit> shown = excerpt.first(MOST_CULPRITS, cause.culprits());
            for (Cause.Culprit culprit : shown) {
                screen.paragraph(Text.of(" ".repeat(MARGIN) + "- "), Tone.PLAIN, describe.apply(culprit));
                screen.paragraph(MARGIN + 2, Tone.FAINT, Phrases.phrase(culprit.sample()));
            }
            excerpt.rest(MARGIN + 2, shown, cause.culprits(), "case");
            Marks.fix(screen, MARGIN, cause.fix());
        }
    }

    private static String holdsNodes(Cause.Culprit culprit) {
        List<String> held = culprit.held();
        String nodes = held.size() <= MOST_NAMES ? Phrases.some(held, MOST_NAMES) : Phrases.count(held.size(), "node");
        return culprit.name().isEmpty() ? "On " + nodes : culprit.name() + " holds " + nodes;
    }

    private static Text margin(int amount, String noun) {
        String count = Phrases.count(amount, noun) + (amount == 1 ? "   " : "  ");
        return Text.of(" ".repeat(Math.max(2, MARGIN - count.length()))).then(Tone.STRONG, count);
    }
}
