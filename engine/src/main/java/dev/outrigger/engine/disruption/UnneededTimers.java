package dev.outrigger.engine.disruption;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Option;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.ConsistencyDelay;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.engine.state.Timers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Since when each node has been unneeded in every scan. A timer that a scan does not {@link #run} is dropped. */
public final class UnneededTimers {
    /** The settings that decide whether a node is unneeded. Changing any of them restarts all timers. */
    private static final List<Option<?>> DECIDING = List.of(
            ScaleDownOptions.UTILIZATION_THRESHOLD,
            ScaleDownOptions.GPU_UTILIZATION_THRESHOLD,
            ScaleDownOptions.IGNORE_DAEMONSETS_UTILIZATION,
            ScaleDownOptions.IGNORE_MIRROR_PODS_UTILIZATION,
            ScaleDownOptions.SKIP_NODES_WITH_SYSTEM_PODS,
            ScaleDownOptions.BLOCKING_SYSTEM_POD_TIMEOUT,
            ScaleDownOptions.SKIP_NODES_WITH_LOCAL_STORAGE,
            ScaleDownOptions.SKIP_NODES_WITH_CUSTOM_CONTROLLER_PODS,
            ScaleDownOptions.MIN_REPLICA_COUNT,
            GeneralOptions.EXPENDABLE_PODS_PRIORITY_CUTOFF,
            GeneralOptions.COMPATIBLE_SCHEDULERS);

    private final ClusterState cluster;
    private final String settingsDigest;
    private final Map<String, Timers.Unneeded> stored;
    private final List<Candidate> running = new ArrayList<>();

    UnneededTimers(ClusterState cluster) {
        this.cluster = cluster;
        settingsDigest = Digest.of(DECIDING.stream()
                .map(option -> String.valueOf(cluster.settings().get(option)))
                .collect(Collectors.joining(" ")));
        Timers timers = cluster.stored().timers();
        boolean valid = timers.settingsDigest().equals(settingsDigest)
                && cluster.stored().cadence().scannedRecently(cluster.now(), cluster.settings());
        stored = valid ? timers.unneeded() : Map.of();
    }

    /** Starts the node's timer or keeps it running, and returns the reason to wait unless it has run out. */
    public Optional<Reason> run(Candidate candidate) {
        running.add(candidate);
        Instant since = since(candidate);
        Instant dueAt = dueAt(candidate);
        if (!cluster.now().isBefore(dueAt) || dueAt.equals(since)) {
            return Optional.empty();
        }
        ReasonCode code =
                candidate.isUnready() ? ReasonCode.NOT_UNREADY_LONG_ENOUGH : ReasonCode.NOT_UNNEEDED_LONG_ENOUGH;
        return Optional.of(code.because("unneeded since " + since + ", so it may be removed "
                + Durations.format(Duration.between(since, dueAt)) + " later, at " + dueAt));
    }

    public Instant dueAt(Candidate candidate) {
        Option<Duration> length =
                candidate.isUnready() ? ScaleDownOptions.UNREADY_TIME : ScaleDownOptions.UNNEEDED_TIME;
        return since(candidate).plus(cluster.settingsOf(candidate.stateNode()).get(length));
    }

    /** When the next timer runs out. */
    public Instant nextChange() {
        return running.stream()
                .map(this::dueAt)
                .filter(cluster.now()::isBefore)
                .min(Comparator.naturalOrder())
                .orElse(Instant.MAX);
    }

    /**
     * The timers to store. A node also keeps its timer while a failed read makes it impossible to tell whether it is
     * needed.
     */
    public Timers toStore(List<Candidate> all) {
        Map<String, Timers.Unneeded> timers = new TreeMap<>();
        Map<String, Candidate> unknown = all.stream()
                .filter(candidate -> cluster.isPartlyUnknown(candidate.stateNode()))
                .collect(Collectors.toMap(Candidate::name, candidate -> candidate, (first, repeat) -> first));
        stored.forEach((key, timer) -> {
            Candidate candidate = unknown.get(timer.node());
            if (candidate != null && !isCertainlyNeeded(candidate, key)) {
                timers.put(key, timer);
            }
        });
        running.forEach(
                candidate -> timers.put(candidate.timerKey(), new Timers.Unneeded(candidate.name(), since(candidate))));

        Timers before = cluster.stored().timers();
        Map<String, Instant> jobEvictions = new TreeMap<>(before.jobEvictions());
        jobEvictions.values().removeIf(time -> !ConsistencyDelay.isRunning(time, cluster.now()));
        return new Timers(
                settingsDigest,
                timers,
                DrainBackoffs.worthKeeping(before.failedDrains(), cluster.now()),
                jobEvictions,
                cluster.unhealthySince(),
                null,
                null,
                before.deletionCostsDeniedAt(),
                null);
    }

    Instant since(Candidate candidate) {
        Timers.Unneeded timer = stored.isEmpty() ? null : stored.get(candidate.timerKey());
        return timer == null || timer.since().isAfter(cluster.now().plus(Cadence.CLOCK_SKEW))
                ? cluster.now()
                : timer.since();
    }

    /**
     * Whether the node and its pods alone show that it is needed. Utilization counts only if the timer key matches,
     * because a timer with another key used a threshold that cannot be read now.
     */
    private boolean isCertainlyNeeded(Candidate candidate, String timerKey) {
        StateNode node = candidate.stateNode();
        return (!candidate.utilization().isBelowThreshold() && timerKey.equals(candidate.timerKey()))
                || DrainBlockers.annotationOn(node.node()).isPresent()
                || new DrainBlockers(cluster.workloads(), cluster.settings(), cluster.now())
                        .blockByOwnSpec(node.pods());
    }
}
