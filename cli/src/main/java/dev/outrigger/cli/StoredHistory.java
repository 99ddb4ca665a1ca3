package dev.outrigger.cli;

import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.history.HistoryItem;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.history.Sample;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.runtime.history.HistoryReader;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The history behind a {@code --state}, and the period that a command reads of it. */
final class StoredHistory {
    private static final Duration DEADLINE = Duration.ofHours(1);

    /** The state has the time at which the last scan began, and its actions follow within its deadline. */
    private static final Duration LENGTH_OF_A_SCAN = Duration.ofMinutes(2);

    private final DocumentStore store;
    private final HistoryReader reader;
    private final Period period;
    private final boolean sinceIsGiven;

    /** Without {@code since} the period has the usual length, and without either end it ends with the last scan. */
    StoredHistory(
            DocumentStore store,
            @Nullable Instant givenNow,
            Values.@Nullable Moment since,
            Values.@Nullable Moment until,
            Duration usualLength) {
        Deadline deadline = Deadline.after(DEADLINE);
        this.store = store;
        reader = new HistoryReader(store.history(), deadline);
        sinceIsGiven = since != null;
        Instant lastScan = givenNow != null
                ? null
                : new JsonStateStore(store).load(deadline).state().cadence().lastScan();
        Instant clock = Objects.requireNonNullElseGet(givenNow, Instant::now).truncatedTo(ChronoUnit.SECONDS);
        Instant now = lastScan != null && lastScan.isAfter(clock) ? lastScan : clock;
        Instant latest = Collections.min(
                List.of(now.plusSeconds(1), lastScan == null ? Instant.MAX : lastScan.plus(LENGTH_OF_A_SCAN)));

        Instant end = until != null ? until.at(now) : since != null ? now.plusSeconds(1) : latest;
        Instant start = since != null
                ? since.at(now)
                : Collections.min(List.of(end, latest)).minus(usualLength);
        if (since != null && !start.isBefore(end)) {
            throw new BadInputException("--since " + Phrases.time(start) + " is not before "
                    + (until == null ? "now" : "--until " + Phrases.time(end)));
        }
        Period kept = new Period(latest.minus(Duration.ofDays(GeneralOptions.MOST_HISTORY_DAYS)), now.plusSeconds(1));
        if (!end.isAfter(kept.since())) {
            throw new BadInputException("--until " + Phrases.time(end) + " is more than "
                    + GeneralOptions.MOST_HISTORY_DAYS + " days ago, and no history is kept that long");
        }
        period = new Period(Collections.min(List.of(kept.clamp(start), now)), kept.clamp(end));
    }

    HistoryReader reader() {
        return reader;
    }

    Period period() {
        return period;
    }

    /** Gives the history to a new meter. Unless a start was asked for, the meter's period starts with the first sample. */
    <M extends Consumer<HistoryItem>> M measure(Console console, Function<Period, M> create) {
        List<M> meter = new ArrayList<>();
        return console.progress().during("Reading the history", progress -> {
            reader.replay(period, item -> {
                if (meter.isEmpty() && item instanceof Sample first) {
                    meter.add(create.apply(
                            sinceIsGiven || !period.contains(first.time())
                                    ? period
                                    : new Period(first.time(), period.until())));
                }
                meter.forEach(started -> started.accept(item));
            });
            return meter.isEmpty() ? create.apply(period) : meter.get(0);
        });
    }

    /** What the reads so far have found wrong. */
    List<String> notices() {
        if (reader.foundNothing()) {
            return List.of("No history is stored for " + store.location() + " " + Phrases.period(period)
                    + ". Functions and the scan command record it, and plan does not.");
        }
        return reader.damaged() == 0
                ? List.of()
                : List.of("Skipped " + Phrases.count(reader.damaged(), "damaged record") + " of the history.");
    }
}
