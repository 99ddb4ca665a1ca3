package dev.outrigger.cli;

import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.Ports;
import dev.outrigger.engine.scan.Scan;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.runtime.Wiring;
import dev.outrigger.runtime.history.HistoryWriter;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "scan",
        description = {
            "Decides and acts once, as one invocation of the function does.",
            "It needs --config and --state, and may add nodes, evict pods and terminate instances."
        },
        footer = "  outrigger scan --kubeconfig cluster.kubeconfig --config outrigger.yaml --state outrigger.state")
final class ScanCommand extends Subcommand {
    @Mixin
    ClusterFlags cluster = new ClusterFlags();

    @Mixin
    ScanFlags flags = new ScanFlags();

    @Option(names = "--deadline", paramLabel = "DURATION", description = "How long it may take. Default: 2m.")
    Duration length = Duration.ofMinutes(2);

    @Mixin
    ReportFlags report = new ReportFlags();

    @Override
    int run(Console console) {
        Deadline deadline = Deadline.after(length);
        if (flags.config == null || flags.state == null) {
            throw new BadInputException("scan needs --config, to name the groups, and --state, to keep its timers in");
        }
        report.checkBeforeScanning();
        Settings settings = flags.settings();
        if (settings.get(ProviderOptions.PROVIDER) == ProviderName.STATIC) {
            throw new BadInputException("provider static only plans: run plan, or set provider in " + flags.config);
        }
        ScanResult result = console.progress().during("Scanning", progress -> {
            try (Wiring wiring = Providers.wiring(cluster::connect, progress)) {
                DocumentStore store = flags.store().orElseThrow().open(settings);
                Ports ports = wiring.connect(settings, deadline)
                        .ports(new JsonStateStore(store), Mode.ACT)
                        .recordingTo(new HistoryWriter(store.history()));
                return Scan.run(ports, settings, flags.invocation(Mode.ACT, deadline));
            }
        });
        report.print(console, result, settings);
        if (result instanceof ScanResult.Completed completed) {
            console.out().flush();
            Notices.print(console, completed, settings);
            failIfAChangeWasRefused(completed.report());
        }
        return DONE;
    }

    /** Exits with an error, so that whoever schedules the scan learns of a missing permission or a broken group. */
    private static void failIfAChangeWasRefused(Report report) {
        List<String> failures = report.actions().stream()
                .filter(Report::isFailedCloudCall)
                .map(action -> Phrases.of(action.kind()) + " for " + action.subject() + ": " + action.message())
                .toList();
        if (!report.notices(ReasonCode.CHANGE_DENIED).isEmpty()) {
            throw new BadInputException(failures.isEmpty() ? "a change was denied" : String.join("\n", failures));
        }
        if (!failures.isEmpty()) {
            throw new ServiceException(String.join("\n", failures));
        }
    }
}
