package dev.outrigger.cli;

import dev.outrigger.cli.html.ReplayPage;
import dev.outrigger.cli.replay.NamedResult;
import dev.outrigger.cli.replay.RecordedRun;
import dev.outrigger.cli.replay.ReplayJson;
import dev.outrigger.cli.replay.ReplaySummary;
import dev.outrigger.cli.replay.ReplayText;
import dev.outrigger.cli.replay.SimulatedSettings;
import dev.outrigger.cli.replay.TraceFile;
import dev.outrigger.cli.terminal.ProgressBar;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.runtime.Validator;
import dev.outrigger.simulator.replay.Replay;
import dev.outrigger.simulator.replay.Trace;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
        name = "simulate",
        description = {
            "Replays a trace of pods, or the cluster's own history, and shows what a configuration would have cost.",
            "The real scan runs on a simulated cluster and cloud, with the groups of provider: static. With --state, any other provider's groups are read from the cluster and the cloud first."
        },
        footer = {
            "  outrigger simulate --trace trace.csv --config outrigger.yaml --warm-up 4h",
            "  outrigger simulate --state dynamodb://TABLE/CLUSTER --config other.yaml",
            "  outrigger simulate --trace trace.csv --config a.yaml --config b.yaml -o html > replay.html"
        })
final class SimulateCommand extends Subcommand {
    private static final Duration USUAL_PERIOD = Duration.ofDays(7);

    /** A replay starts with no node, and the recorded cluster did not. */
    private static final Duration USUAL_WARM_UP = Duration.ofHours(1);

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "A CSV file with one row for each pod, and the columns "
                    + "workload, kind, start_s, end_s, cpu_m, memory_mib and gpu.")
    @Nullable
    Path trace;

    @Option(
            names = "--state",
            paramLabel = "FILE",
            description = "In place of a trace, the demand in this store's history: a file, or "
                    + StoreAddress.CLOUD_FORMS + ". By default, the last week.")
    @Nullable
    String state;

    @Mixin
    PeriodFlags period = new PeriodFlags();

    @Option(
            names = "--now",
            paramLabel = "TIME",
            description = "An RFC 3339 time that replaces the clock for --since and --until.")
    @Nullable
    Instant now;

    @Mixin
    ClusterFlags cluster = new ClusterFlags();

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
            description =
                    "The time at the start that the totals leave out. By default, none for a trace and an hour for a history.")
    @Nullable
    Duration warmUp;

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
        if ((trace == null) == (state == null)) {
            throw new BadInputException("simulate needs either --trace or --state");
        }
        if (trace != null && (period.since != null || period.until != null || now != null || cluster.areGiven())) {
            throw new BadInputException(
                    "--since, --until, --now, --kubeconfig and --context go with --state, and not with --trace");
        }
        List<Settings> settings =
                configs.stream().map(config -> read(console, config)).toList();
        settings.forEach(each -> each.notices().forEach(console::notice));
        List<NamedResult> runs = new ArrayList<>();
        Trace load;
        Duration leftOut;
        if (trace != null) {
            load = TraceFile.read(trace);
            leftOut = Objects.requireNonNullElse(warmUp, Duration.ZERO);
        } else {
            RecordedRun recorded = recorded(console, settings.get(0));
            load = recorded.trace();
            leftOut = Objects.requireNonNullElse(
                    warmUp,
                    Collections.min(List.of(
                            USUAL_WARM_UP, Duration.ofSeconds(load.length().toSeconds() / 4))));
            Replay.checkWarmUp(leftOut, load);
            runs.add(recorded.result(leftOut));
        }
        Replay replay = new Replay(leftOut, bootTime, !noDeletionCosts, seed);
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
            case HTML ->
                ReplayPage.write(
                        console.out(),
                        trace != null ? trace.toString() : "the history from " + Phrases.time(load.start()),
                        runs);
        }
        return DONE;
    }

    private RecordedRun recorded(Console console, Settings settings) {
        ScanFlags flags = new ScanFlags();
        flags.state = state;
        flags.now = now;
        StoredHistory history = period.open(flags, USUAL_PERIOD, settings);
        RecordedRun recorded = history.measure(console, RecordedRun::new);
        history.notices().forEach(console::notice);
        return recorded;
    }

    private Settings read(Console console, Path config) {
        // A provider's own rules apply only once it is asked for its groups.
        Settings settings = new Validator(ProviderName.STATIC, "", provider -> List.of()).read(config);
        if (state != null && settings.get(ProviderOptions.PROVIDER) != ProviderName.STATIC) {
            settings = SimulatedSettings.of(
                    Planner.preview(console, config, cluster, state).scan(), console::notice);
        }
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
