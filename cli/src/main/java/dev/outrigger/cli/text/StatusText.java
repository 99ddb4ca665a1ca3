package dev.outrigger.cli.text;

import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.cli.terminal.Table;
import dev.outrigger.cli.terminal.Text;
import dev.outrigger.cli.terminal.Tone;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Option;
import dev.outrigger.engine.config.Pause;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.report.Changes;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.Lease;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.Resize;
import dev.outrigger.engine.state.Roll;
import dev.outrigger.engine.state.State;
import dev.outrigger.engine.state.Timers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The output of {@code status}: the stored state. */
public final class StatusText {
    private static final int MAX_TIMERS = 20;

    private final Screen screen;
    private final State state;
    private final Settings settings;
    private final Instant now;

    public StatusText(Screen screen, State state, Settings settings, Instant now) {
        this.screen = screen;
        this.state = state;
        this.settings = settings;
        this.now = now;
    }

    public void print(boolean all) {
        Instant lastScan = state.cadence().lastScan();
        screen.line(Tone.STRONG.of(
                lastScan == null ? "No scan has completed." : "Last scan: " + Phrases.when(lastScan, now)));
        String halted = state.cadence().halted();
        if (halted != null) {
            screen.paragraph(0, Tone.WARNING, "At that scan, " + halted + ".");
        } else if (settings.get(GeneralOptions.PAUSED) != Pause.NOTHING) {
            screen.paragraph(
                    0, Tone.WARNING, "The configuration has paused: " + settings.get(GeneralOptions.PAUSED) + ".");
        }
        Lease lease = state.lease();
        if (lease != null) {
            screen.paragraph(
                    0,
                    Tone.PLAIN,
                    lease.isHeldAt(now)
                            ? "Scan " + lease.owner() + " holds the lease until " + Phrases.when(lease.until(), now)
                                    + "."
                            : "Scan " + lease.owner()
                                    + " ended without releasing its lease. The next scan takes over.");
        }
        list("In progress", commands());
        list("Rolls and interruptions", rollsAndInterruptions());
        timers(new Excerpt(screen, all));
        list("Cool-downs and back-offs", waits());
        screen.heading("Recent actions, oldest first");
        state.history()
                .forEach(action ->
                        ActionList.print(screen, Tone.FAINT.of("  " + Phrases.time(action.at()) + "  "), action));
        noneIf(state.history().isEmpty());
    }

    private List<String> commands() {
        List<String> lines = new ArrayList<>();
        for (Resize resize : state.resizes()) {
            lines.add("resizing " + ActionList.describe(Changes.SizeChange.of(resize)) + "; requested "
                    + Phrases.relative(resize.at(), now));
        }
        for (Launch launch : state.openCalls()) {
            lines.add("launching " + launch.describe() + ", with no answer yet; requested "
                    + Phrases.relative(Objects.requireNonNull(launch.call()).since(), now));
        }
        for (Removal removal : state.removals()) {
            Instant refused = removal.progress().refusedSince();
            CommandReason reason = state.commandOf(removal).orElseThrow().reason();
            lines.add("removing " + ActionList.describe(Changes.NodeRemoval.of(removal, reason, List.of())) + ": "
                    + Phrases.of(removal.phase()) + " since "
                    + Phrases.when(removal.since(), now)
                    + (refused == null ? "" : "; evictions refused since " + Phrases.when(refused, now))
                    + (removal.canBeAborted()
                            ? "; aborted if not finished by "
                                    + Phrases.when(removal.progress().deadline(), now)
                            : ""));
        }
        for (Command command : state.replacements()) {
            lines.add(command.describeReplacement()
                    + (command.reason().isRoll() ? " (" + command.reason().description() + ")" : "")
                    + ": waits for its new nodes; cancelled if not started by "
                    + Phrases.when(command.pendingRemovals().get(0).progress().deadline(), now));
        }
        return lines;
    }

    /** Which nodes are due is not stored, so only {@code plan} can say how many remain. */
    private List<String> rollsAndInterruptions() {
        List<String> lines = new ArrayList<>();
        new TreeMap<>(state.pools()).forEach((group, memory) -> {
            Roll roll = memory.roll();
            if (roll != null) {
                lines.add(group + ": " + Phrases.count(roll.replaced(), "node") + " replaced since "
                        + Phrases.when(roll.since(), now) + "; a node was last due "
                        + Phrases.relative(roll.activeAt(), now)
                        + (roll.readyBefore().isEmpty()
                                ? ""
                                : "; waits for the moved pods of "
                                        + Phrases.count(roll.readyBefore().size(), "workload")));
                backoff(lines, "the roll of " + group + " is halted", roll.halt());
            }
        });
        state.interruptions().stream()
                .filter(interruption -> !interruption.isOverAt(now))
                .forEach(interruption -> lines.add(interruption.instanceId() + ": " + interruption.describe()));
        return lines;
    }

    /** Shows when each timer started. Its expiry depends on node readiness and group options, which are not stored. */
    private void timers(Excerpt excerpt) {
        List<Timers.Unneeded> timers = state.timers().unneeded().values().stream()
                .sorted(Comparator.comparing(Timers.Unneeded::since).thenComparing(Timers.Unneeded::node))
                .toList();
        screen.heading("Timers");
        Table table = new Table("NODE", "UNNEEDED SINCE");
        List<Timers.Unneeded> shown = excerpt.first(MAX_TIMERS, timers);
        shown.forEach(timer -> table.row(timer.node(), Phrases.when(timer.since(), now)));
        table.print(screen);
        excerpt.rest(2, shown, timers, "timer");
        noneIf(timers.isEmpty());
    }

    private List<String> waits() {
        List<String> lines = new ArrayList<>();
        new TreeMap<>(state.pools()).forEach((group, memory) -> {
            coolDown(lines, group + " grew", memory.lastGrowth(), ScaleDownOptions.DELAY_AFTER_ADD);
            coolDown(lines, group + " lost a node", memory.lastRemoval(), ScaleDownOptions.DELAY_AFTER_DELETE);
            coolDown(
                    lines,
                    "a removal from " + group + " failed",
                    memory.lastFailedRemoval(),
                    ScaleDownOptions.DELAY_AFTER_FAILURE);
            backoff(lines, group + " does not grow", memory.backoff());
            backoff(lines, "removals from " + group + " are delayed", memory.damping());
        });
        new TreeMap<>(state.timers().failedDrains())
                .values()
                .forEach(drain -> backoff(lines, "a failed drain is not retried", drain));
        return lines;
    }

    private void coolDown(List<String> lines, String event, @Nullable Instant at, Option<Duration> delay) {
        if (at != null && now.isBefore(at.plus(settings.get(delay)))) {
            lines.add(event + " " + Phrases.relative(at, now) + ", so " + delay.key() + " delays removals until "
                    + Phrases.when(at.plus(settings.get(delay)), now));
        }
    }

    private void backoff(List<String> lines, String effect, @Nullable Backoff backoff) {
        if (backoff != null && backoff.isRunningAt(now)) {
            lines.add(effect + " until " + Phrases.when(backoff.until(), now) + ": " + backoff.message());
        }
    }

    private void list(String title, List<String> lines) {
        screen.heading(title);
        lines.forEach(line -> screen.paragraph(Text.of("  - "), Tone.PLAIN, line));
        noneIf(lines.isEmpty());
    }

    private void noneIf(boolean empty) {
        if (empty) {
            screen.paragraph(2, Tone.FAINT, "none");
        }
    }
}
