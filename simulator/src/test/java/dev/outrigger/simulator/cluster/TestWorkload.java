package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.AffinityTerm;
import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.SpreadConstraint;
import dev.outrigger.engine.model.Toleration;
import dev.outrigger.engine.model.Volume;
import dev.outrigger.engine.model.VolumeClaim;
import dev.outrigger.engine.model.WellKnownLabels;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A workload with the scheduling constraints, timings, volumes and Deployment that tests can give it. */
public final class TestWorkload extends Workload {
    @Nullable
    Rollout rollout;

    private int run;

    TestWorkload(Kind kind, String key, Runnable onChange) {
        super(kind, key, onChange);
    }

    /** Narrows a workload from a pod or an event. Every workload of a {@link TestCluster} is of this class. */
    public static TestWorkload of(Workload workload) {
        return (TestWorkload) workload;
    }

    @Override
    public TestWorkload replicas(int count) {
        super.replicas(count);
        return this;
    }

    @Override
    public TestWorkload requests(String cpu, String memory) {
        super.requests(cpu, memory);
        return this;
    }

    @Override
    public TestWorkload template(UnaryOperator<PodShape.Builder> edit) {
        super.template(edit);
        return this;
    }

    @Override
    public TestWorkload maxUnavailable(int count) {
        super.maxUnavailable(count);
        return this;
    }

    public TestWorkload selecting(String label, String value) {
        return template(pod -> pod.nodeSelector(shape().nodeSelector().with(label, value)));
    }

    /** Adds a toleration for the taint key. The empty key tolerates every taint. */
    public TestWorkload tolerating(String taintKey) {
        return template(pod ->
                pod.tolerations(Stream.concat(shape().tolerations().stream(), Stream.of(Toleration.exists(taintKey)))
                        .toList()));
    }

    public TestWorkload onePerNode() {
        return template(
                pod -> pod.antiAffinity(List.of(AffinityTerm.of(Selector.of(podLabels), WellKnownLabels.HOSTNAME))));
    }

    public TestWorkload withGpus(int count) {
        return template(pod -> pod.requests(shape().requests().with("nvidia.com/gpu", count)));
    }

    /** Adds a DoNotSchedule zone spread constraint with a maxSkew of one. */
    public TestWorkload spreadOverZones() {
        return template(
                pod -> pod.spread(List.of(SpreadConstraint.of(Selector.of(podLabels), WellKnownLabels.ZONE, 1))));
    }

    /** Adds required zone affinity to the pods of another workload in the same namespace. */
    public TestWorkload inZoneOf(Workload other) {
        affinityTarget = other;
        return template(
                pod -> pod.affinity(List.of(AffinityTerm.of(Selector.of(other.podLabels), WellKnownLabels.ZONE))));
    }

    /** Gives each pod a bound volume in this zone. */
    public TestWorkload withVolumesIn(String zone) {
        volumeZone = zone;
        changed();
        return this;
    }

    public TestWorkload annotated(String key, String value) {
        return template(pod -> pod.annotations(shape().annotations().with(key, value)));
    }

    /** Makes the ReplicaSet part of a Deployment that has opted in to surges. */
    public TestWorkload surging() {
        rollout = new Rollout(this);
        changed();
        return this;
    }

    public TestWorkload startsIn(Duration time) {
        startTime = time;
        return this;
    }

    /** Sets how long a pod takes to stop, up to its grace period. */
    public TestWorkload stopsIn(Duration time) {
        stopTime = time;
        return this;
    }

    /** Sets how long a Job's pod runs. */
    public TestWorkload runsFor(Duration time) {
        runTime = time;
        return this;
    }

    public TestWorkload backoffLimit(int failures) {
        failuresLeft = failures;
        changed();
        return this;
    }

    public TestWorkload minAvailable(int count) {
        minAvailable = count;
        maxUnavailable = null;
        changed();
        return this;
    }

    /** Whether volumes, affinity or spread restrict the zones of the workload's pods. */
    public boolean dependsOnZone() {
        return volumeZone != null || affinityTarget != null || !shape().spread().isEmpty();
    }

    public boolean surges() {
        return rollout != null;
    }

    void nextRun(int pods) {
        run++;
        replicas(pods);
    }

    /** A Job's name changes with each run. */
    @Override
    String ownerName() {
        return run == 0 ? name : name + "-run" + run;
    }

    @Override
    @Nullable
    Owner owner(SimulatedPod pod) {
        return rollout == null
                ? super.owner(pod)
                : Owner.builtIn("ReplicaSet", rollout.replicaSetName(Rollout.markOf(pod)));
    }

    @Override
    void keepCount(Controllers controllers) {
        if (rollout == null) {
            super.keepCount(controllers);
            return;
        }
        if (rollout.advance()) {
            changed();
        }
        rollout.replicaSets()
                .forEach((mark, count) ->
                        controllers.keepCount(this, rollout.pods(mark).toList(), count, rollout.shape(mark)));
    }

    @Override
    Stream<ClusterObject> objects() {
        return Stream.concat(
                rollout == null ? super.objects() : Stream.concat(rollout.objects(), pdb().stream()), volumes());
    }

    private Stream<ClusterObject> volumes() {
        String zone = volumeZone;
        List<String> once = List.of("ReadWriteOnce");
        return zone == null
                ? Stream.empty()
                : pods.stream()
                        .flatMap(pod -> Stream.of(
                                new VolumeClaim(
                                        namespace,
                                        pod.name,
                                        "",
                                        "pv-" + pod.name,
                                        1,
                                        once,
                                        Selector.EVERYTHING,
                                        null,
                                        false),
                                new Volume(
                                        "pv-" + pod.name,
                                        Labels.NONE,
                                        "",
                                        "",
                                        NodeSelector.of(Requirement.in(WellKnownLabels.ZONE, zone)),
                                        1,
                                        once,
                                        pod.key(),
                                        false,
                                        true,
                                        false)));
    }
}
