package dev.outrigger.cli.text;

import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.report.Costs;
import dev.outrigger.engine.report.Standing;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Formats numbers, times and lists for all reports, independently of the locale. */
public final class Phrases {
    private Phrases() {}

    public static String number(long value) {
        return value < 1000 ? Long.toString(value) : String.format(Locale.ROOT, "%,d", value);
    }

    public static String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    /** Rounded down, so that a node just below a threshold of 50% does not read as 50%. */
    public static int percentage(double share) {
        return (int) Math.floor(share * 100 + 1e-9);
    }

    public static String percent(double share) {
        return share > 0 && percentage(share) == 0 ? "<1%" : percentage(share) + "%";
    }

    /** {@code a, b and 3 more}. */
    public static String some(List<String> items, int limit) {
        if (items.size() > limit) {
            return String.join(", ", items.subList(0, limit)) + " and " + number(items.size() - limit) + " more";
        }
        int last = items.size() - 1;
        return last < 1
                ? String.join("", items)
                : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
    }

    /** {@code in 4m30s} or {@code 2h ago}. */
    public static String relative(Instant time, Instant now) {
        Duration ahead = Duration.between(now, time);
        String length = Durations.format(ahead.abs());
        return ahead.abs().toSeconds() == 0 ? "now" : ahead.isNegative() ? length + " ago" : "in " + length;
    }

    public static String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    public static String when(Instant time, Instant now) {
        return time(time) + " (" + relative(time, now) + ")";
    }

    /** A reason's message, with its object in front unless the message names it. */
    public static String phrase(Reason reason) {
        String object = reason.object();
        return object == null || reason.message().contains(object)
                ? reason.message()
                : object + ": " + reason.message();
    }

    public static String roll(RollStatus roll) {
        return roll.group() + ": " + roll.describe() + (roll.halts().isEmpty() ? "" : "; halted");
    }

    public static String money(double amount) {
        return String.format(Locale.ROOT, "%,.2f", amount);
    }

    /** Prices by the hour are often below a cent apart. */
    public static String price(double hourly) {
        return String.format(Locale.ROOT, "%,.4f", hourly);
    }

    public static String hours(double hours) {
        return String.format(Locale.ROOT, "%,.1f", hours);
    }

    public static String period(Period period) {
        return "from " + time(period.since()) + " to " + time(period.until());
    }

    public static String monthly(double cost) {
        return money(cost) + " a month";
    }

    /** The monthly cost of the nodes, or that it is unknown. Empty if no group has a price. */
    public static Optional<String> cost(Costs costs, List<String> nodes) {
        return costs.anyGroupPriced()
                ? Optional.of(costs.monthly(nodes).map(Phrases::monthly).orElse("an unknown cost"))
                : Optional.empty();
    }

    /** The standing as it reads after a count. */
    public static String label(Standing standing) {
        return standing == Standing.REMOVE ? "to remove" : of(standing);
    }

    /** {@code NEVER_REGISTERED} as {@code never registered}. */
    public static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
