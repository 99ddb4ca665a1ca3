package dev.outrigger.cli.replay;

import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.cli.terminal.Table;
import dev.outrigger.cli.terminal.Tone;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.simulator.replay.ReplayResult;
import dev.outrigger.simulator.replay.ReplayResult.NodeLife;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The text of {@code simulate}: the totals side by side, and then the nodes that each configuration paid for. */
public final class ReplayText {
    private record Use(int nodes, long seconds) {
        Use plus(Use other) {
            return new Use(nodes + other.nodes, seconds + other.seconds);
        }
    }

    private ReplayText() {}

    public static void print(Screen screen, List<NamedResult> runs) {
        screen.paragraph(0, Tone.STRONG, ReplaySummary.period(runs.get(0).result()));
        screen.blank();
        Table totals = new Table(
                "CONFIGURATION",
                ">COST",
                ">BOUND",
                ">COST/BOUND",
                ">EVICTIONS",
                ">POD-MINUTES PENDING",
                ">NODES ORDERED");
        runs.stream()
                .map(ReplaySummary::of)
                .forEach(run -> totals.row(
                        run.config(),
                        run.cost(),
                        run.bound(),
                        run.ratio(),
                        run.evictions(),
                        run.pending(),
                        run.ordered()));
        totals.print(screen);
        screen.blank();
        screen.paragraph(0, Tone.FAINT, ReplaySummary.BOUND_MEANS);
        runs.forEach(run -> groups(screen, run));
    }

    private static void groups(Screen screen, NamedResult run) {
        ReplayResult result = run.result();
        Map<String, Use> uses = new TreeMap<>();
        for (NodeLife node : result.nodes()) {
            long seconds =
                    Objects.requireNonNullElse(node.endedAt(), result.length().toSeconds())
                            - Math.max(node.orderedAt(), result.warmUp().toSeconds());
            if (seconds > 0) {
                uses.merge(node.nodeGroup(), new Use(1, seconds), Use::plus);
            }
        }
        if (!uses.isEmpty()) {
            screen.heading("Nodes paid for with " + run.config());
            Table table = new Table("GROUP", ">NODES", ">NODE-HOURS");
            uses.forEach((group, use) -> table.row(
                    group, Phrases.number(use.nodes()), String.format(Locale.ROOT, "%,.1f", use.seconds() / 3600.0)));
            table.print(screen);
        }
    }
}
