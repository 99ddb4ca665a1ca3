package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Controller;
import dev.outrigger.engine.model.DaemonSet;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.PodResources;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Selector;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A controller with its pod template and PodDisruptionBudget. Template changes apply only to new pods. */
public class Workload {
    public enum Kind {
        REPLICA_SET("ReplicaSet"),
        STATEFUL_SET("StatefulSet"),
        JOB("Job"),
        DAEMON_SET("DaemonSet"),
        /** Pods with no controller, which nothing replaces. */
        BARE("");

        private final String apiKind;

        Kind(String apiKind) {
            this.apiKind = apiKind;
        }
    }

    final Set<SimulatedPod> pods = new LinkedHashSet<>();
    final Kind kind;
    final String namespace;
    final String name;
    final Labels podLabels;
    int replicas;
    int podsMade;
    int failuresLeft = 6;
    Duration startTime = Duration.ofSeconds(5);
    Duration stopTime = Duration.ofSeconds(2);

    /** How long a Job's pod runs. Null if it runs until the Job is removed. */
    @Nullable
    Duration runTime = Duration.ofMinutes(5);

    @Nullable
    Integer maxUnavailable;

    @Nullable
    Integer minAvailable;

    @Nullable
    String volumeZone;

    @Nullable
    Workload affinityTarget;

    private final Runnable onChange;
    private PodShape shape =
            PodShape.builder().requests(Resources.of(100, 1L << 27)).build();

    Workload(Kind kind, String key, Runnable onChange) {
        this(kind, key, key.substring(key.indexOf('/') + 1), onChange);
    }

    Workload(Kind kind, String key, String app, Runnable onChange) {
        this.kind = kind;
        this.namespace = key.substring(0, key.indexOf('/'));
        this.name = key.substring(key.indexOf('/') + 1);
        this.podLabels = Labels.of("app", app);
        this.onChange = onChange;
    }

    /** Sets the replicas. For a Job these are the remaining completions, which all run in parallel. */
    public Workload replicas(int count) {
        replicas = count;
        return changed();
    }

    public Workload requests(String cpu, String memory) {
        return template(pod -> pod.requests(Resources.parse(Map.of(Resources.CPU, cpu, Resources.MEMORY, memory))));
    }

    public Optional<String> volumeZone() {
        return Optional.ofNullable(volumeZone);
    }

    /**
     * Edits the pod template. The simulated scheduler honours only requests, the node selector, tolerations, priority
     * order, anti-affinity by node, and the spread, affinity and volumes by zone.
     */
    public Workload template(UnaryOperator<PodShape.Builder> edit) {
        shape = edit.apply(shape.toBuilder()).build();
        return changed();
    }

    public Workload maxUnavailable(int count) {
        maxUnavailable = count;
        minAvailable = null;
        return changed();
    }

    /** Keeps a Job's pods running until the Job is removed. */
    public Workload neverCompleting() {
        runTime = null;
        return this;
    }

    public Kind kind() {
        return kind;
    }

    public String namespace() {
        return namespace;
    }

    public String key() {
        return namespace + "/" + name;
    }

    public PodShape shape() {
        return shape;
    }

    public int wanted() {
        return replicas;
    }

    /** How many more pod failures the Job's backoffLimit allows. */
    public int failuresLeft() {
        return failuresLeft;
    }

    public List<SimulatedPod> pods() {
        return List.copyOf(pods);
    }

    public int readyPods() {
        return (int) pods.stream().filter(SimulatedPod::isHealthy).count();
    }

    /** The workload's PodDisruptionBudget, with the status that the disruption controller would compute now. */
    public Optional<PodDisruptionBudget> pdb() {
        if (minAvailable != null) {
            return Optional.of(pdb("minAvailable: " + minAvailable, minAvailable));
        }
        if (maxUnavailable != null) {
            return Optional.of(pdb("maxUnavailable: " + maxUnavailable, Math.max(0, replicas - maxUnavailable)));
        }
        return Optional.empty();
    }

    @Nullable
    Owner owner(SimulatedPod pod) {
        return kind == Kind.BARE ? null : Owner.builtIn(kind.apiKind, ownerName());
    }

    /** The name of the controller that owns new pods. */
    String ownerName() {
        return name;
    }

    /** Creates or deletes pods until the workload has its replicas. */
    void keepCount(Controllers controllers) {
        controllers.keepCount(this, pods(), replicas, shape);
    }

    /** The workload's objects other than its pods. */
    Stream<ClusterObject> objects() {
        return Stream.concat(controller().stream(), pdb().stream());
    }

    private Optional<ClusterObject> controller() {
        return switch (kind) {
            case BARE -> Optional.empty();
            case REPLICA_SET, STATEFUL_SET -> Optional.of(Controller.of(kind.apiKind, namespace, name, replicas));
            case JOB ->
                Optional.of(new Controller(kind.apiKind, namespace, ownerName(), 0, null, failuresLeft(), null));
            case DAEMON_SET ->
                Optional.of(new DaemonSet(
                        namespace, name, podLabels, shape, List.of(), PodResources.of(shape.requests()), null, ""));
        };
    }

    private PodDisruptionBudget pdb(String rule, int desired) {
        int healthy = readyPods();
        int allowed = replicas == 0 ? 0 : Math.max(0, healthy - desired);
        return new PodDisruptionBudget(
                namespace, name, Selector.of(podLabels), rule, allowed, healthy, desired, replicas, true, false);
    }

    Workload changed() {
        onChange.run();
        return this;
    }
}
