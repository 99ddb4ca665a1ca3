package dev.outrigger.simulator.replay;

import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Toleration;
import dev.outrigger.simulator.cluster.SimulatedCluster;
import dev.outrigger.simulator.cluster.Workload;
import dev.outrigger.simulator.replay.Trace.Kind;
import dev.outrigger.simulator.replay.Trace.Row;
import dev.outrigger.simulator.replay.Trace.Size;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Turns a trace's rows into ReplicaSets, Jobs and DaemonSets, as their times come. */
final class TraceWorkloads {
    private static final String NAMESPACE = "trace";

    /** Longer than a pod takes to stop. */
    private static final Duration EMPTY_REPLICA_SET_STAYS = Duration.ofMinutes(1);

    /** Sorts by every field, so that the order of a file's rows does not change the result. */
    private static final Comparator<Row> START_ORDER = Comparator.comparingLong(Row::start)
            .thenComparing(row -> row.kind() != Kind.DAEMON)
            .thenComparing(Row::workload)
            .thenComparing(Row::kind)
            .thenComparingLong(row -> row.size().millicores())
            .thenComparingLong(row -> row.size().memoryBytes())
            .thenComparingLong(row -> row.size().gpus())
            .thenComparingLong(Row::end);

    private record App(Kind kind, String workload) {}

    /** A Deployment has one ReplicaSet for each size, as it has during a rollout. */
    private record Revision(String workload, Size size) {}

    /** One DaemonSet, however many of its rows are open. It has the size of the row that started last. */
    private static final class Daemon {
        final List<Row> open = new ArrayList<>();

        @Nullable
        Size size;

        @Nullable
        Workload workload;
    }

    private final Timeline timeline;
    private final SimulatedCluster cluster;
    private final Catalog catalog;
    private final Demand demand;
    private final Map<App, String> apps = new HashMap<>();
    private final Map<Revision, Workload> replicaSets = new HashMap<>();
    private final Map<String, Daemon> daemons = new HashMap<>();
    private int workloadsMade;

    TraceWorkloads(Timeline timeline, SimulatedCluster cluster, Catalog catalog, Demand demand) {
        this.timeline = timeline;
        this.cluster = cluster;
        this.catalog = catalog;
        this.demand = demand;
    }

    void schedule(Trace trace) {
        trace.rows().stream()
                .filter(row -> row.start() < row.end())
                .sorted(START_ORDER)
                .forEach(row -> timeline.after(Duration.ofSeconds(row.start()), () -> start(row)));
    }

    private void start(Row row) {
        Runnable end = switch (row.kind()) {
            case SERVICE -> startReplica(row);
            case JOB -> startJob(row);
            case DAEMON -> startDaemon(row);
        };
        timeline.after(Duration.ofSeconds(row.end() - row.start()), end);
    }

    private Runnable startReplica(Row row) {
        Revision revision = new Revision(row.workload(), row.size());
        Workload replicaSet = replicaSets.computeIfAbsent(revision, unused -> add(Workload.Kind.REPLICA_SET, row));
        replicaSet.replicas(replicaSet.wanted() + 1);
        Runnable release = demand.add(row);
        return () -> {
            release.run();
            replicaSet.replicas(replicaSet.wanted() - 1);
            if (replicaSet.wanted() == 0) {
                timeline.after(EMPTY_REPLICA_SET_STAYS, () -> {
                    if (replicaSet.wanted() == 0 && replicaSets.remove(revision, replicaSet)) {
                        cluster.remove(replicaSet);
                    }
                });
            }
        };
    }

    private Runnable startJob(Row row) {
        Workload job = add(Workload.Kind.JOB, row)
                .template(pod -> pod.annotations(Labels.of(Annotations.SAFE_TO_EVICT, "false")))
                .neverCompleting()
                .replicas(1);
        Runnable release = demand.add(row);
        return () -> {
            release.run();
            cluster.remove(job);
        };
    }

    private Runnable startDaemon(Row row) {
        Daemon daemon = daemons.computeIfAbsent(row.workload(), unused -> new Daemon());
        daemon.open.add(row);
        update(daemon);
        return () -> {
            daemon.open.remove(row);
            update(daemon);
        };
    }

    private void update(Daemon daemon) {
        Row latest = daemon.open.isEmpty() ? null : daemon.open.get(daemon.open.size() - 1);
        Size size = latest == null ? null : latest.size();
        if (Objects.equals(size, daemon.size)) {
            return;
        }
        if (daemon.workload != null && daemon.size != null) {
            cluster.remove(daemon.workload);
            demand.changeDaemons(daemon.size, -1);
        }
        daemon.size = size;
        daemon.workload = null;
        if (latest != null) {
            List<Toleration> everyGroup =
                    catalog.taintKeys().stream().map(Toleration::exists).toList();
            daemon.workload = add(Workload.Kind.DAEMON_SET, latest).template(pod -> pod.tolerations(everyGroup));
            demand.changeDaemons(latest.size(), 1);
        }
    }

    /** Names the objects by number, since a trace's names are any text. */
    private Workload add(Workload.Kind kind, Row row) {
        String prefix = row.kind().name().toLowerCase(Locale.ROOT);
        String app = apps.computeIfAbsent(new App(row.kind(), row.workload()), unused -> prefix + (apps.size() + 1));
        return cluster.add(kind, NAMESPACE + "/" + app + "-" + ++workloadsMade, app)
                .template(pod -> sized(pod, row.size()));
    }

    private static PodShape.Builder sized(PodShape.Builder pod, Size size) {
        Map<String, Long> requests = new HashMap<>(Map.of(
                Resources.CPU, size.millicores(), Resources.MEMORY, size.memoryBytes(), Catalog.GPU, size.gpus()));
        requests.values().removeIf(amount -> amount == 0);
        return pod.requests(Resources.of(requests))
                .tolerations(size.gpus() > 0 ? List.of(Toleration.exists(Catalog.GPU)) : List.of());
    }
}
