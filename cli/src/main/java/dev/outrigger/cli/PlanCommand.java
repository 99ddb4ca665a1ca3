package dev.outrigger.cli;

import dev.outrigger.cli.html.SheetPage;
import dev.outrigger.cli.text.PlanDifference;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.runtime.Configuration;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "plan",
        description = {
            "Shows what a scan would do, and why. Changes nothing in the cluster or the cloud.",
            "With no provider configured, groups come from the kubeconfig's EKS, OKE or GKE cluster, or else from "
                    + "node-pool labels. Without --state, every timer starts now."
        },
        footer = {
            "  outrigger plan --context production",
            "  outrigger plan --snapshot cluster.json --config outrigger.yaml --output json",
            "  outrigger plan --output html > plan.html"
        })
final class PlanCommand extends Subcommand {
    private static final int MOST_DIFFERENCES = 30;

    @Mixin
    Planner planner = new Planner();

    @Mixin
    ReportFlags report = new ReportFlags();

    @Option(
            names = "--compare",
            paramLabel = "FILE",
            description = "A second configuration. Shows only what it would decide differently.")
    @Nullable
    Path other;

    @Override
    int run(Console console) {
        report.checkBeforeScanning();
        if (other == null) {
            Planner.Planned planned = planner.planWithEstimate(console);
            report.print(console, planned.scan(), planned.settings());
            return DONE;
        }
        Settings settings = Configuration.read(other);
        Planner.Planned first = planner.plan(console);
        ScanResult.Completed second = planner.under(settings, first);
        report.saveInputs(first.scan());
        PlanDifference difference = new PlanDifference(
                Objects.toString(planner.flags.config, "as it is"),
                first.scan().report(),
                other.toString(),
                second.report());
        settings.notices().forEach(notice -> console.notice(other + ": " + notice));
        switch (report.output) {
            case TEXT -> difference.sheet().print(console.screen(), report.all ? Integer.MAX_VALUE : MOST_DIFFERENCES);
            case JSON -> difference.writeJson(console.out());
            case HTML -> SheetPage.write(console.out(), difference.sheet());
        }
        return DONE;
    }
}
