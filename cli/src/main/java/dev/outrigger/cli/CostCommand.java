package dev.outrigger.cli;

import dev.outrigger.cli.history.CostCsv;
import dev.outrigger.cli.history.CostSheet;
import dev.outrigger.cli.history.HistoryJson;
import dev.outrigger.cli.html.SheetPage;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.cli.text.Sheet;
import dev.outrigger.engine.history.CostMeter;
import dev.outrigger.engine.history.CostReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "cost",
        description = {
            "Shows what the nodes cost, by group, namespace and workload, and what was idle.",
            "It needs --state, and no cluster. By default it covers all that is kept."
        },
        footer = {
            "  outrigger cost --state dynamodb://TABLE/CLUSTER --since 7d",
            "  outrigger cost --state outrigger.state --since 2026-06-01 --until 2026-07-01 -o csv"
        })
final class CostCommand extends Subcommand {
    private static final int MOST_ROWS = 15;
    private static final int MOST_POINTS = 360;

    enum Form {
        TEXT,
        JSON,
        CSV,
        HTML;

        @Override
        public String toString() {
            return Phrases.of(this);
        }
    }

    @Mixin
    ScanFlags flags = new ScanFlags();

    @Mixin
    PeriodFlags period = new PeriodFlags();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORM",
            description = "text (the default), json, csv or html.")
    Form output = Form.TEXT;

    @Option(names = "--all", description = "Lists every row in the text.")
    boolean all;

    @Override
    int run(Console console) {
        StoredHistory history = period.open(flags);
        CostReport report = history.measure(
                        console, time -> new CostMeter(time, Sheet.stepFor(time, MOST_POINTS), false))
                .finish();
        Sheet sheet = CostSheet.of(report, history.notices());
        sheet.notices().forEach(console::notice);
        switch (output) {
            case TEXT -> sheet.print(console.screen(), all ? Integer.MAX_VALUE : MOST_ROWS);
            case JSON ->
                HistoryJson.write(console.out(), report, history.reader().damaged());
            case CSV -> CostCsv.write(console.out(), report);
            case HTML -> SheetPage.write(console.out(), sheet);
        }
        return DONE;
    }
}
