package dev.outrigger.cli.text;

import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.cli.terminal.Table;
import dev.outrigger.cli.terminal.Tone;
import dev.outrigger.engine.history.Period;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * A report of tables and plots, which prints as text or as a page.
 *
 * @param summary sentences below the headline
 * @param notices what is missing from the figures, or doubtful
 */
public record Sheet(
        String title,
        String headline,
        List<String> summary,
        List<String> notices,
        List<Plot> plots,
        List<Section> sections) {

    /**
     * One table. A column whose title starts with {@code >} holds numbers.
     *
     * @param method how its figures are worked out
     */
    public record Section(String title, String method, List<String> columns, List<Row> rows) {}

    /** {@code share} is from 0 to 1, for a bar on the page. */
    public record Row(List<String> cells, double share) {
        public static Row of(String... cells) {
            return new Row(List.of(cells), 0);
        }
    }

    /** Each curve has one value for each {@code step} of the period, and NaN where there is none. */
    public record Plot(String title, Period period, Duration step, List<Curve> curves) {}

    public record Curve(String name, List<Double> values) {}

    /** A step of whole minutes that gives a plot at most this many values. */
    public static Duration stepFor(Period period, int mostValues) {
        return Duration.ofMinutes(period.length().toMinutes() / mostValues + 1);
    }

    /** Prints the first {@code mostRows} rows of each table. The caller prints the notices, to standard error. */
    public void print(Screen screen, int mostRows) {
        screen.paragraph(0, Tone.STRONG, headline);
        summary.forEach(sentence -> screen.paragraph(0, Tone.PLAIN, sentence));
        for (Section section : sections) {
            screen.heading(section.title());
            Table table = new Table(section.columns().stream()
                    .map(title -> title.toUpperCase(Locale.ROOT))
                    .toArray(String[]::new));
            section.rows().stream()
                    .limit(mostRows)
                    .forEach(row -> table.row(row.cells().toArray(String[]::new)));
            table.print(screen);
            if (section.rows().size() > mostRows) {
                screen.paragraph(
                        2,
                        Tone.FAINT,
                        "and " + Phrases.number(section.rows().size() - mostRows) + " more; --all lists them");
            }
            screen.paragraph(2, Tone.FAINT, section.rows().isEmpty() ? "None." : section.method());
        }
    }
}
