package dev.outrigger.cli;

import dev.outrigger.cli.html.ReplayPage;
import dev.outrigger.cli.replay.NamedResult;
import dev.outrigger.cli.replay.ReplayJson;
import dev.outrigger.cli.replay.ReplaySummary;
import dev.outrigger.cli.replay.ReplayText;
import dev.outrigger.cli.replay.TraceFile;
import dev.outrigger.cli.terminal.ProgressBar;
import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.runtime.Validator;
import dev.outrigger.simulator.replay.Replay;
import dev.outrigger.simulator.replay.Trace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "simulate",
        description = {
            "Replays a trace of pods, and shows what a configuration would have cost.",
            "The real scan runs on a simulated cluster and cloud, with the groups of provider: static."
        },
        footer = {
            "  outrigger simulate --trace trace.csv --config outrigger.yaml --warm-up 4h",
            "  outrigger simulate --trace trace.csv --config a.yaml --config b.yaml -o html > replay.html"
        })
final class SimulateCommand extends Subcommand {
    @Option(
            names = "--trace",
            paramLabel = "FILE",
            required = true,
            description = "A CSV file with one row for each pod, and the columns "
                    + "workload, kind, start_s, end_s, cpu_m, memory_mib and gpu.")
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    Path trace;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            required = true,
            description = "The configuration, in YAML or JSON. Repeat it to compare several.")
    List<Path> configs = new ArrayList<>();

    @Option(
            names = "--warm-up",
            paramLabel = "DURATION",
            converter = WholeSeconds.class,
            description = "The time at the start that the totals leave out. By default, none.")
    Duration warmUp = Duration.ZERO;

    @Option(
            names = "--boot-time",
            paramLabel = "DURATION",
            converter = WholeSeconds.class,
            description = "The time from a node's order until it is ready. By default, 105s.")
    Duration bootTime = Duration.ofSeconds(105);

    @Option(names = "--no-deletion-costs", description = "Withholds the permission to set pods' deletion costs.")
    boolean noDeletionCosts;

    @Option(
            names = "--seed",
            paramLabel = "NUMBER",
            description = "Settles the ties of the scheduler and the ReplicaSets. By default, 0.")
    long seed;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORM",
            description = "text (the default), json or html.")
    Output output = Output.TEXT;

    @Override
    int run(Console console) {
        List<Settings> settings = configs.stream().map(SimulateCommand::read).toList();
        settings.forEach(each -> each.notices().forEach(console::notice));
        Trace load = TraceFile.read(trace);
        Replay replay = new Replay(warmUp, bootTime, !noDeletionCosts, seed);
        List<NamedResult> runs = new ArrayList<>();
        for (int index = 0; index < configs.size(); index++) {
            String activity = configs.size() == 1 ? "Replaying" : "Replaying " + (index + 1) + " of " + configs.size();
            try (ProgressBar bar = new ProgressBar(console.err(), console.liveProgress(), activity)) {
                runs.add(new NamedResult(
                        configs.get(index).toString(), replay.run(settings.get(index), load, bar::show)));
            }
        }
        ReplaySummary.notices(runs).forEach(console::notice);
        switch (output) {
            case TEXT -> ReplayText.print(console.screen(), runs);
            case JSON -> ReplayJson.write(console.out(), runs);
            case HTML -> ReplayPage.write(console.out(), trace.toString(), runs);
        }
        return DONE;
    }

    private static Settings read(Path config) {
        // No provider's own rules apply, since every provider but static is refused.
        Settings settings = new Validator(ProviderName.STATIC, "", provider -> List.of()).read(config);
        try {
            Replay.check(settings);
        } catch (BadInputException unsuitable) {
            throw new BadInputException(config + ": " + unsuitable.getMessage(), unsuitable);
        }
        return settings;
    }

    /** A replay reports its times in seconds. */
    static final class WholeSeconds implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            Duration length;
            try {
                length = Durations.parse(text);
            } catch (BadInputException malformed) {
                throw new TypeConversionException(malformed.getMessage());
            }
            if (length.toNanosPart() != 0) {
                throw new TypeConversionException("'" + text + "' is not a whole number of seconds");
            }
            return length;
        }
    }
}
