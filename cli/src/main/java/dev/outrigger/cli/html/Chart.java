package dev.outrigger.cli.html;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The geometry of one chart over time. Positions are percentages of its width and height, from the top left.
 *
 * @param warmUp the width of the shaded part at the left
 */
record Chart(String title, String note, String warmUp, List<Tick> levels, List<Tick> times, List<Line> lines) {
    private static final int MAX_LEVELS = 5;
    private static final int MAX_LEGEND = 6;
    private static final int MAX_TIMES = 8;

    /** A date or a time of day is wider than a count of hours. */
    private static final int MAX_DATES = 5;

    private static final DateTimeFormatter DAY =
            DateTimeFormatter.ofPattern("MMM d", Locale.ENGLISH).withZone(ZoneOffset.UTC);
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("HH:mm", Locale.ENGLISH).withZone(ZoneOffset.UTC);
    private static final int[] TIME_STEPS_IN_MINUTES = {
        1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720, 1440, 2880, 5760, 10080, 20160, 43200, 86400
    };

    /** One value for each step of time. NaN leaves a gap. */
    record Series(String name, String style, List<Double> values) {}

    record Tick(String at, String label) {}

    record Line(String name, String style, String path) {}

    /** The time axis: its length, and the time that one value of a series covers. Without a {@code start}, its labels count from zero. */
    record Axis(
            Duration length,
            Duration warmUp,
            Duration step,
            @Nullable Instant start) {
        double position(long seconds) {
            return Math.min(100, 100.0 * seconds / length.toSeconds());
        }
    }

    static Chart of(String title, String note, Axis axis, List<Series> series) {
        double highest = series.stream()
                .flatMap(one -> one.values().stream())
                .mapToDouble(Double::doubleValue)
                .filter(value -> value > 0)
                .max()
                .orElse(1);
        double step = roundStep(highest / MAX_LEVELS);
        int steps = (int) Math.max(1, Math.ceil(highest / step - 1e-9));
        List<Tick> levels = IntStream.rangeClosed(0, steps)
                .mapToObj(level -> new Tick(percent(100 - 100.0 * level / steps), label(level * step)))
                .toList();
        List<Line> lines = series.stream()
                .map(one -> new Line(one.name(), one.style(), path(one.values(), axis, steps * step)))
                .toList();
        return new Chart(title, note, percent(axis.position(axis.warmUp().toSeconds())), levels, times(axis), lines);
    }

    public boolean hasLegend() {
        return lines.size() > 1 && lines.size() <= MAX_LEGEND;
    }

    /** The least of 1, 2 or 5 times a power of ten that is at least as large. */
    private static double roundStep(double least) {
        double power = Math.pow(10, Math.floor(Math.log10(least)));
        return DoubleStream.of(power, 2 * power, 5 * power)
                .filter(step -> step >= least)
                .findFirst()
                .orElse(10 * power);
    }

    private static List<Tick> times(Axis axis) {
        long minutes = axis.length().toMinutes();
        int step = Arrays.stream(TIME_STEPS_IN_MINUTES)
                .filter(candidate -> minutes <= (long) candidate * (axis.start() == null ? MAX_TIMES : MAX_DATES))
                .findFirst()
                .orElse(TIME_STEPS_IN_MINUTES[TIME_STEPS_IN_MINUTES.length - 1]);
        List<Tick> ticks = new ArrayList<>();
        Instant start = axis.start();
        long seconds = 60L * step;
        for (long second = start == null ? 0 : Math.floorMod(-start.getEpochSecond(), seconds);
                second <= axis.length().toSeconds();
                second += seconds) {
            ticks.add(new Tick(
                    percent(axis.position(second)),
                    start == null ? elapsed(second / 60, step) : date(start.plusSeconds(second))));
        }
        return ticks;
    }

    private static String elapsed(long minute, int step) {
        return step >= 1440 ? minute / 1440 + "d" : step >= 60 ? minute / 60 + "h" : minute + "m";
    }

    private static String date(Instant time) {
        return (time.equals(time.truncatedTo(ChronoUnit.DAYS)) ? DAY : TIME).format(time);
    }

    /** Draws each value as a step, since it stands for a stretch of time. */
    private static String path(List<Double> values, Axis axis, double top) {
        StringBuilder path = new StringBuilder();
        long step = axis.step().toSeconds();
        for (int index = 0; index < values.size(); index++) {
            if (!Double.isNaN(values.get(index))) {
                boolean joined = index > 0 && !Double.isNaN(values.get(index - 1));
                path.append(joined ? "V" : "M" + percent(axis.position(index * step)) + " ")
                        .append(percent(100 - 100 * values.get(index) / top))
                        .append('H')
                        .append(percent(axis.position((index + 1) * step)));
            }
        }
        return path.toString();
    }

    private static String label(double value) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(3))
                .stripTrailingZeros()
                .toPlainString();
    }

    private static String percent(double value) {
        return String.format(Locale.ROOT, "%.2f", value);
    }
}
