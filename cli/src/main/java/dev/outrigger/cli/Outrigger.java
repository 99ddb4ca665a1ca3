package dev.outrigger.cli;

import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The top command, and the list of the others. */
@Command(
        name = "outrigger",
        description = "A Kubernetes node autoscaler that runs outside the cluster.",
        versionProvider = Outrigger.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        commandListHeading = "%nCommands:%n",
        footerHeading = "%nExamples:%n",
        footer = {
            "  outrigger demo                         watch it scale a simulated cluster",
            "  outrigger plan                         see what it would do in kubectl's current context",
            "  outrigger explain node/NAME            find out why a node is still there",
            "  outrigger fix > budgets.yaml           write manifests that unblock scale-down",
            "",
            "Exit codes: 0 done, 2 bad input or configuration, 1 anything else."
        })
final class Outrigger implements Callable<Integer> {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            PlanCommand.class,
            ExplainCommand.class,
            FixCommand.class,
            ScanCommand.class,
            RunCommand.class,
            StatusCommand.class,
            HistoryCommand.class,
            CostCommand.class,
            TrialCommand.class,
            SimulateCommand.class,
            ValidateCommand.class,
            DoctorCommand.class,
            SnapshotCommand.class,
            ImportCommand.class,
            CleanupCommand.class,
            CompletionCommand.class,
            HelpCommand.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Shows the version.")
    boolean version;

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    private final Console console;

    Outrigger(Console console) {
        this.console = console;
    }

    /** Loads only the named command, because reflecting over every command's flags slows a short run. */
    static List<Class<?>> commandsFor(String... arguments) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> command != HelpCommand.class && command != CompletionCommand.class)
                .filter(command -> arguments.length > 0
                        && command.getAnnotation(Command.class).name().equals(arguments[0]))
                .toList();
        return named.isEmpty() ? COMMANDS : named;
    }

    Console console() {
        return console;
    }

    @Override
    public Integer call() {
        spec.commandLine().usage(console.err(), Ansi.OFF);
        return Main.BAD_INPUT;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"outrigger " + Outrigger.class.getPackage().getImplementationVersion()};
        }
    }
}
