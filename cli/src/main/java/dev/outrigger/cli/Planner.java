package dev.outrigger.cli;

import dev.outrigger.cli.cloud.ManagedCluster;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.NodeGroups;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.scan.Invocation;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.Ports;
import dev.outrigger.engine.scan.Scan;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.State;
import dev.outrigger.kubernetes.ApiConnection;
import dev.outrigger.kubernetes.Snapshots;
import dev.outrigger.runtime.Adapters;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.runtime.SavedInputs;
import dev.outrigger.runtime.Wiring;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of {@code plan}, {@code explain} and {@code fix}, and the read-only scan that all three run. */
final class Planner {
    /** The deadline of read-only commands. It is long, since they hold no lease and the user can interrupt them. */
    static final Duration DEADLINE = Duration.ofMinutes(10);

    /** The estimate is an extra, so a slow catalog must not hold up the plan for long. */
    private static final Duration ESTIMATE_DEADLINE = Duration.ofSeconds(30);

    /** A scan, and the settings as the user gave them. */
    record Planned(ScanResult.Completed scan, Settings settings) {
        /** Plans again for a modified cluster, from the state that the scan left. */
        Report replan(Cluster changed) {
            Inputs inputs = scan.inputs();
            return Report.of(new Inputs(changed, inputs.groups(), scan.state(), inputs.settings(), inputs.now()));
        }
    }

    @Option(
            names = "--snapshot",
            paramLabel = "FILE",
            description = "What kubectl get -o yaml or -o json wrote, in place of a live cluster. "
                    + "A file, a directory, or - for standard input. May be repeated.")
    List<String> snapshots = new ArrayList<>();

    @Mixin
    ClusterFlags cluster = new ClusterFlags();

    @Mixin
    ScanFlags flags = new ScanFlags();

    @Option(
            names = "--replay",
            paramLabel = "FILE",
            description = "Decides from the inputs that --save-inputs wrote, with no cluster and no cloud.")
    @Nullable
    Path replay;

    @Option(names = "--unpaused", description = "Decides as if nothing were paused.")
    boolean unpaused;

    private boolean estimatesPools;
    private boolean storesTimers = true;

    /** What this configuration decides for a cluster, from the state in {@code --state}, which stays as it is. */
    static Planned preview(Console console, Path config, ClusterFlags cluster, @Nullable String state) {
        Planner planner = new Planner();
        planner.cluster = cluster;
        planner.flags.config = config;
        planner.flags.state = state;
        planner.storesTimers = false;
        return planner.plan(console);
    }

    /** As {@link #plan}, with a notice of what node pools would save. */
    Planned planWithEstimate(Console console) {
        estimatesPools = true;
        return plan(console);
    }

    Planned plan(Console console) {
        Planned planned = replay == null ? read(console) : replay(console, replay);
        if (unpaused) {
            planned = new Planned(
                    ScanResult.Completed.dryRun(planned.scan().inputs().unpaused()), planned.settings());
        }
        Notices.print(console, planned.scan(), planned.settings());
        return planned;
    }

    /** What another configuration decides from the same cluster, state and time. Its provider lists its own groups. */
    ScanResult.Completed under(Settings other, Planned first) {
        Inputs inputs = first.scan().inputs().withSettings(other);
        boolean namesNoGroups = !namesGroups(other) && !namesGroups(first.settings());
        if (replay == null && !namesNoGroups) {
            try (Wiring wiring = Providers.wiring(() -> connect(other), progress -> {})) {
                Deadline deadline = Deadline.after(DEADLINE);
                Ports ports = new Ports(
                        new SnapshotApi(inputs.cluster()),
                        new ListedGroups(wiring.groups(other, deadline), other),
                        new FixedStore(inputs.state()),
                        (report, given, time) -> {});
                inputs = ((ScanResult.Completed) Scan.run(
                                ports,
                                other,
                                new Invocation(
                                        "compare", Mode.DRY_RUN, Clock.fixed(inputs.now(), ZoneOffset.UTC), deadline)))
                        .inputs();
            }
        }
        return ScanResult.Completed.dryRun(unpaused ? inputs.unpaused() : inputs);
    }

    private Planned replay(Console console, Path file) {
        if (!snapshots.isEmpty() || cluster.areGiven() || flags.state != null || flags.now != null) {
            throw new BadInputException(
                    "--replay has its own cluster, state and time, so it goes with none of --snapshot, --kubeconfig, --context, --state and --now");
        }
        SavedInputs saved = SavedInputs.read(file);
        Inputs inputs = flags.config == null ? saved.inputs() : saved.inputs().withSettings(flags.settings());
        ScanResult.Completed scan = ScanResult.Completed.dryRun(inputs);
        console.notice("this decision " + (saved.isReproducedBy(scan) ? "is the same as" : "differs from")
                + " the one that version " + saved.version() + " made at " + Phrases.time(inputs.now())
                + (flags.config == null ? "" : ". The groups, their bounds and their node pools are the saved ones"));
        return new Planned(scan, inputs.settings());
    }

    private Planned read(Console console) {
        if (!snapshots.isEmpty() && cluster.areGiven()) {
            throw new BadInputException("--snapshot cannot be combined with --kubeconfig or --context; choose one");
        }
        if (snapshots.contains("")) {
            throw new BadInputException("--snapshot is empty; name a file");
        }
        Settings settings = flags.settings();
        List<String> notices = new ArrayList<>();
        Planned planned = console.progress().during("Reading the cluster and planning", progress -> {
            try (Wiring wiring = Providers.wiring(() -> connect(settings), progress)) {
                Adapters adapters = adapters(console, wiring, settings, notices);
                return managedCluster(settings)
                        .map(managed -> decideFor(managed, adapters, settings, notices))
                        .orElseGet(() -> decide(adapters, settings));
            }
        });
        notices.forEach(console::notice);
        return planned;
    }

    private ApiConnection connect(Settings settings) {
        if (!snapshots.isEmpty()) {
            ProviderName provider = settings.get(ProviderOptions.PROVIDER);
            throw new BadInputException("provider " + Phrases.of(provider) + " reads its groups from a live cluster, so"
                    + " it cannot plan a snapshot; use --kubeconfig, or describe the groups with provider static");
        }
        return cluster.connect();
    }

    private Adapters adapters(Console console, Wiring wiring, Settings settings, List<String> notices) {
        if (snapshots.isEmpty()) {
            return wiring.connect(settings, Deadline.after(DEADLINE));
        }
        Snapshots.Snapshot snapshot = Snapshots.read(snapshots, console.in());
        notices.addAll(snapshot.notices());
        NodeGroups groups = wiring.groups(settings, Deadline.after(DEADLINE));
        return new Adapters(new SnapshotApi(snapshot.cluster()), groups, (scan, given, time) -> {});
    }

    /** Configured groups always win over the kubeconfig's cloud, even those of {@code provider: static}. */
    private Optional<ManagedCluster> managedCluster(Settings settings) {
        return namesGroups(settings) || !snapshots.isEmpty() ? Optional.empty() : cluster.managedCluster();
    }

    private static boolean namesGroups(Settings settings) {
        return settings.isGiven(ProviderOptions.PROVIDER)
                || settings.isGiven(ProviderOptions.NODE_GROUPS)
                || settings.isGiven(ProviderOptions.INSTANCE_TYPES);
    }

    private Planned decideFor(ManagedCluster managed, Adapters adapters, Settings settings, List<String> notices) {
        Settings detected = settings.with(ProviderOptions.PROVIDER, managed.provider());
        try (DetectedGroups groups = new DetectedGroups(managed, detected)) {
            Planned planned = decide(new Adapters(adapters.cluster(), groups, adapters.publisher()), detected);
            groups.origin().ifPresent(notices::add);
            // The report marks the groups as inferred only if its settings name no provider.
            return groups.origin().isPresent() ? planned : new Planned(planned.scan(), settings);
        }
    }

    private Planned decide(Adapters adapters, Settings settings) {
        // The deadline starts only now, since a snapshot may take any time to arrive through a pipe.
        Deadline deadline = Deadline.after(DEADLINE);
        Optional<StoreAddress> address = flags.store();
        StateStore store = address.<StateStore>map(found -> new JsonStateStore(found.open(settings)))
                .orElseGet(() -> new FixedStore(State.EMPTY));
        // Never write to a function's store: trying other settings would restart its timers.
        Mode mode = storesTimers
                        && address.filter(StoreAddress.File.class::isInstance).isPresent()
                ? Mode.OBSERVE
                : Mode.DRY_RUN;
        ListedGroups groups = new ListedGroups(adapters.groups(), settings);
        Ports ports = new Ports(adapters.cluster(), groups, store, adapters.publisher());
        // Only an acting scan can yield to another invocation.
        ScanResult.Completed scan = (ScanResult.Completed) Scan.run(ports, settings, flags.invocation(mode, deadline));
        List<Reason> estimate = estimatesPools
                ? groups.poolEstimate(scan, Deadline.after(ESTIMATE_DEADLINE)).stream()
                        .toList()
                : List.of();
        return new Planned(scan.amended(List.of(), Lists.join(scan.notices(), estimate)), settings);
    }
}
