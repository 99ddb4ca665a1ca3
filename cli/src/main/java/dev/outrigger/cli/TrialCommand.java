package dev.outrigger.cli;

import dev.outrigger.cli.history.HistoryJson;
import dev.outrigger.cli.history.TrialSheet;
import dev.outrigger.cli.html.SheetPage;
import dev.outrigger.cli.text.Sheet;
import dev.outrigger.engine.history.TrialMeter;
import dev.outrigger.engine.history.TrialReport;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "trial",
        description = {
            "Compares what an observing Outrigger would have done with what another autoscaler did.",
            "It needs --state, and no cluster. By default it covers all that is kept."
        },
        footer = "  outrigger trial --state dynamodb://TABLE/CLUSTER --since 7d")
final class TrialCommand extends Subcommand {
    private static final int MOST_ROWS = 20;

    @Mixin
    ScanFlags flags = new ScanFlags();

    @Mixin
    PeriodFlags period = new PeriodFlags();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORM",
            description = "text (the default), json or html.")
    Output output = Output.TEXT;

    @Option(names = "--all", description = "Lists every row in the text.")
    boolean all;

    @Override
    int run(Console console) {
        StoredHistory history = period.open(flags);
        TrialReport report = history.measure(console, TrialMeter::new).finish();
        Sheet sheet = TrialSheet.of(report, history.notices());
        sheet.notices().forEach(console::notice);
        switch (output) {
            case TEXT -> sheet.print(console.screen(), all ? Integer.MAX_VALUE : MOST_ROWS);
            case JSON ->
                HistoryJson.write(console.out(), report, history.reader().damaged());
            case HTML -> SheetPage.write(console.out(), sheet);
        }
        return DONE;
    }
}
