package dev.outrigger.cli.history;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.history.CostReport;
import dev.outrigger.engine.history.Entry;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.history.TrialReport;
import dev.outrigger.runtime.JsonReport;
import dev.outrigger.runtime.StateMapper;
import java.io.Writer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JSON of {@code history}, {@code cost} and {@code trial}, as docs/history.md describes it. */
public final class HistoryJson {
    private static final JsonMapper MAPPER = StateMapper.create();

    private HistoryJson() {}

    public static void write(Writer out, Period period, List<Entry> entries, int damaged) {
        JsonReport.write(out, MAPPER, start(period, damaged).putPOJO("entries", entries));
    }

    public static void write(Writer out, CostReport report, int damaged) {
        ObjectNode json = start(report.period(), damaged)
                .put("total", rounded(report.total()))
                .put("hoursRecorded", rounded(report.hoursRecorded()))
                .putPOJO("gaps", report.gaps());
        lines(json.putArray("unpricedNodeHours"), report.unpriced());
        lines(json.putArray("nodeHours"), report.nodeHours());
        CostSheet.PARTS.forEach(
                part -> lines(json.putArray(part.key()), part.lines().apply(report)));
        ObjectNode methods = json.putObject("methods");
        CostSheet.PARTS.forEach(part -> methods.put(part.key(), part.method()));
        JsonReport.write(out, MAPPER, json);
    }

    public static void write(Writer out, TrialReport report, int damaged) {
        ObjectNode json = start(report.period(), damaged)
                .put("hoursObserved", rounded(report.hoursObserved()))
                .put(
                        "agreed",
                        report.comparisons().size() - report.differences().size())
                .put("differed", report.differences().size())
                .put("notJudged", report.notJudged())
                .put("costDifference", rounded(report.costDifference()));
        ArrayNode comparisons = json.putArray("comparisons");
        report.comparisons()
                .forEach(each -> comparisons
                        .addObject()
                        .put("time", each.time().toString())
                        .put("subject", Words.spelling(each.subject()))
                        .put("agreed", each.agreed())
                        .put("outrigger", each.outrigger())
                        .put("actual", each.actual())
                        .put("hourlyDifference", rounded(each.hourlyDifference()))
                        .put("hours", rounded(each.hours()))
                        .put("costDifference", rounded(each.costDifference())));
        JsonReport.write(out, MAPPER, json);
    }

    private static ObjectNode start(Period period, int damaged) {
        return MAPPER.createObjectNode()
                .put("since", period.since().toString())
                .put("until", period.until().toString())
                .put("damaged", damaged);
    }

    private static void lines(ArrayNode array, List<CostReport.Line> lines) {
        lines.forEach(line -> array.addObject()
                .put("name", line.name())
                .put("detail", line.detail().isEmpty() ? null : line.detail())
                .put("amount", rounded(line.amount())));
    }

    private static @Nullable Double rounded(@Nullable Double amount) {
        return amount == null ? null : Double.valueOf(Math.round(amount * 1e6) / 1e6);
    }
}
