package dev.outrigger.cli.html;

import dev.outrigger.cli.text.Phrases;
import dev.outrigger.cli.text.Sheet;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** A {@link Sheet} as one self-contained HTML page, with no script. */
public final class SheetPage {
    private static final int MOST_ROWS = 1000;

    /** A table with more rows than this scrolls within its card. */
    private static final int SHORT_TABLE = 12;

    record Page(String style, Sheet sheet, List<Chart> charts, List<Card> cards) {}

    record Card(String title, String method, String style, List<Cell> columns, List<Line> rows, String more) {}

    record Line(List<Cell> cells, String bar) {}

    record Cell(String column, String text, boolean numeric) {
        /** The template's escaping would show a line break as a code. */
        public List<String> lines() {
            return text.lines().toList();
        }
    }

    private SheetPage() {}

    public static void write(Writer out, Sheet sheet) {
        Templates.fill(
                "sheet.mustache",
                new Page(
                        Templates.resource("plan.css")
                                + Templates.resource("replay.css")
                                + Templates.resource("sheet.css"),
                        sheet,
                        sheet.plots().stream().map(SheetPage::chart).toList(),
                        sheet.sections().stream().map(SheetPage::card).toList()),
                out);
    }

    private static Chart chart(Sheet.Plot plot) {
        return Chart.of(
                plot.title(),
                "times are UTC",
                new Chart.Axis(
                        plot.period().length(),
                        Duration.ZERO,
                        plot.step(),
                        plot.period().since()),
                IntStream.range(0, plot.curves().size())
                        .mapToObj(index -> new Chart.Series(
                                plot.curves().get(index).name(),
                                "run" + index,
                                plot.curves().get(index).values()))
                        .toList());
    }

    private static Card card(Sheet.Section section) {
        int more = section.rows().size() - MOST_ROWS;
        // A table with no column of numbers holds sentences, which need the room.
        boolean wide = section.columns().size() > 4
                || section.columns().stream().allMatch(column -> column.equals(titleOf(column)));
        return new Card(
                section.title(),
                section.method(),
                wide ? "wide" : section.rows().size() > SHORT_TABLE ? "long" : "short",
                cells(
                        section,
                        section.columns().stream().map(SheetPage::titleOf).toList()),
                section.rows().stream()
                        .limit(MOST_ROWS)
                        .map(row -> new Line(
                                cells(section, row.cells()), Integer.toString(Phrases.percentage(row.share()))))
                        .toList(),
                more > 0
                        ? "And " + Phrases.number(more) + " more. Narrow the period, or use --output json."
                        : section.rows().isEmpty() ? "None." : "");
    }

    private static List<Cell> cells(Sheet.Section section, List<String> texts) {
        return IntStream.range(0, texts.size())
                .mapToObj(index -> new Cell(
                        titleOf(section.columns().get(index)),
                        texts.get(index),
                        section.columns().get(index).startsWith(">")))
                .toList();
    }

    private static String titleOf(String column) {
        return column.replace(">", "");
    }
}
