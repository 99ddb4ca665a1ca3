package dev.outrigger.cli;

import dev.outrigger.cli.history.EntryText;
import dev.outrigger.cli.history.HistoryJson;
import dev.outrigger.cli.history.HistorySheet;
import dev.outrigger.cli.html.SheetPage;
import dev.outrigger.cli.terminal.Tone;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.history.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "history",
        description = {
            "Shows what scans did and why, oldest first.",
            "It needs --state, and no cluster. By default it covers all that is kept."
        },
        footer = {
            "  outrigger history --state dynamodb://TABLE/CLUSTER --since 12h",
            "  outrigger history --state outrigger.state --workload shop/etl -o html > etl.html"
        })
final class HistoryCommand extends Subcommand {
    @Mixin
    ScanFlags flags = new ScanFlags();

    @Mixin
    PeriodFlags period = new PeriodFlags();

    @Option(names = "--group", paramLabel = "NAME", description = "Only this node group or node pool.")
    @Nullable
    String group;

    @Option(names = "--node", paramLabel = "NAME", description = "Only this node.")
    @Nullable
    String node;

    @Option(names = "--workload", paramLabel = "NAME", description = "Only this NAMESPACE/NAME, namespace or name.")
    @Nullable
    String workload;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORM",
            description = "text (the default), json or html.")
    Output output = Output.TEXT;

    @Override
    int run(Console console) {
        StoredHistory history = period.open(flags);
        List<Entry> entries = console.progress()
                .during("Reading the history", progress -> history.reader().entries(history.period(), this::isWanted));
        history.notices().forEach(console::notice);
        switch (output) {
            case TEXT -> {
                console.screen()
                        .paragraph(
                                0,
                                Tone.STRONG,
                                HistorySheet.headline(entries) + " " + Phrases.period(history.period()) + ".");
                EntryText.print(console.screen(), entries);
            }
            case JSON ->
                HistoryJson.write(
                        console.out(),
                        history.period(),
                        entries,
                        history.reader().damaged());
            case HTML -> SheetPage.write(console.out(), HistorySheet.of(history.period(), entries, history.notices()));
        }
        return DONE;
    }

    private boolean isWanted(Entry entry) {
        return (group == null || entry.nodeGroup().equals(group))
                && (node == null || entry.isAboutNode(node))
                && (workload == null || entry.isAboutWorkload(workload));
    }
}
