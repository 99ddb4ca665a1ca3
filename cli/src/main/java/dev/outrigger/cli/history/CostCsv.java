package dev.outrigger.cli.history;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.SequenceWriter;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import dev.outrigger.engine.history.CostReport;
import dev.outrigger.engine.history.Period;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The CSV of {@code cost}: one row for each line of each breakdown, and for what is missing. */
public final class CostCsv {
    /** A spreadsheet takes a cell that does not begin with a letter for a formula or a number, and these for a truth value or a date. */
    private static final Pattern NOT_TEXT = Pattern.compile(
            "(?is)\\P{L}.*|true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/ .]?[0-9][-/ .0-9]*");

    private CostCsv() {}

    public static void write(Writer out, CostReport report) {
        try (SequenceWriter csv = new CsvMapper()
                .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
                .writer()
                .writeValues(out)) {
            csv.write(List.of("part", "name", "detail", "amount"));
            csv.write(row("total", new CostReport.Line("", "", report.total())));
            for (CostSheet.Part part : CostSheet.PARTS) {
                csv.writeAll(part.lines().apply(report).stream()
                        .map(line -> row(part.key(), line))
                        .toList());
            }
            csv.writeAll(report.unpriced().stream()
                    .map(line -> row("unpricedNodeHours", line))
                    .toList());
            csv.write(row("hoursRecorded", new CostReport.Line("", "", report.hoursRecorded())));
            csv.write(row(
                    "hoursMissing",
                    new CostReport.Line(
                            "",
                            "",
                            report.gaps().stream().mapToDouble(Period::hours).sum())));
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    private static List<String> row(String part, CostReport.Line line) {
        return List.of(part, text(line.name()), text(line.detail()), String.format(Locale.ROOT, "%.4f", line.amount()));
    }

    /** A leading apostrophe makes a spreadsheet keep the cell as text. */
    private static String text(String name) {
        return NOT_TEXT.matcher(name).matches() ? "'" + name : name;
    }
}
