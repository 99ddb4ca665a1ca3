package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The objects of a Kubernetes cluster. Its controllers and scheduler react one second after each change. */
public class SimulatedCluster {
    private static final Duration REACTION_TIME = Duration.ofSeconds(1);

    final Timeline timeline;
    final SortedMap<String, SimulatedNode> nodes = new TreeMap<>();
    final Set<Workload> workloads = new LinkedHashSet<>();
    /** The workloads that had a pod evicted since the last reconcile, in eviction order. */
    final Set<Workload> disrupted = new LinkedHashSet<>();

    /** Whether Outrigger has the optional permission to set deletion costs. */
    boolean mayPatchPods;

    private final Kubelets kubelets = new Kubelets(this);
    private final Controllers controllers;
    private final Scheduler scheduler;
    private long version;
    private long serials;
    private boolean reacting;
    private @Nullable Cluster snapshot;
    private @Nullable List<SimulatedPod> unschedulable;

    public SimulatedCluster(Timeline timeline) {
        this(timeline, 0);
    }

    /** The seed settles ties, between nodes for the scheduler and between pods for a ReplicaSet. */
    public SimulatedCluster(Timeline timeline, long seed) {
        this.timeline = timeline;
        SplittableRandom random = new SplittableRandom(seed);
        this.controllers = new Controllers(this, kubelets, random.split());
        this.scheduler = new Scheduler(this, kubelets, random.split());
    }

    /** Adds a workload with no replicas. {@code key} is {@code namespace/name}. */
    public Workload add(Workload.Kind kind, String key) {
        return register(new Workload(kind, key, this::changed));
    }

    /** Adds a workload whose pods have the label {@code app}. ReplicaSets that share it are one Deployment's. */
    public Workload add(Workload.Kind kind, String key, String app) {
        return register(new Workload(kind, key, app, this::changed));
    }

    /** Removes a workload, and its pods with no grace period. */
    public void remove(Workload workload) {
        workload.pods().forEach(kubelets::remove);
        workloads.remove(workload);
        disrupted.remove(workload);
        changed();
    }

    <W extends Workload> W register(W workload) {
        workloads.add(workload);
        changed();
        return workload;
    }

    /** Adds a replica that is already running on the node, bypassing the scheduler. */
    public SimulatedPod place(Workload workload, SimulatedNode node) {
        workload.replicas++;
        SimulatedPod pod = controllers.create(workload);
        kubelets.bind(pod, node);
        kubelets.start(pod);
        return pod;
    }

    public void allowPatchingPods(boolean allowed) {
        mayPatchPods = allowed;
    }

    public Kubelets kubelets() {
        return kubelets;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    public List<SimulatedNode> nodes() {
        return List.copyOf(nodes.values());
    }

    public Optional<SimulatedNode> node(String name) {
        return Optional.ofNullable(nodes.get(name));
    }

    public List<SimulatedPod> unschedulablePods() {
        if (unschedulable == null) {
            unschedulable = workloads.stream()
                    .flatMap(workload -> workload.pods.stream())
                    .filter(pod -> pod.status == Pod.Status.UNSCHEDULABLE)
                    .toList();
        }
        return unschedulable;
    }

    /** The current objects. The snapshot's version increases with each change. */
    public Cluster snapshot() {
        if (snapshot == null) {
            List<ClusterObject> objects = new ArrayList<>(otherObjects());
            nodes.values().forEach(node -> objects.add(node.view));
            for (Workload workload : workloads) {
                workload.objects().forEach(objects::add);
                workload.pods.forEach(pod -> objects.add(pod.view()));
            }
            snapshot = new Cluster(objects, List.of(), Long.toString(version));
        }
        return snapshot;
    }

    void edit(SimulatedNode node, NodeEdit edit, boolean byOutrigger) {
        Node after = edit.applyTo(node.view);
        timeline.record(new ClusterEvent.NodeEdited(node, node.view, after, byOutrigger));
        update(node, after);
    }

    void update(SimulatedNode node, Node view) {
        changed();
        node.view = view;
        node.resourceVersion = version;
    }

    /** The objects that are neither nodes nor part of a workload. */
    List<ClusterObject> otherObjects() {
        return List.of();
    }

    /** Refuses a rollout restart, because this cluster has no Deployments. */
    Outcome restart(Deployment seen, @Nullable String mark) {
        return new Outcome.Refused("deployment " + seen.name() + " not found", false);
    }

    long nextSerial() {
        return ++serials;
    }

    void changed() {
        version++;
        snapshot = null;
        unschedulable = null;
        if (!reacting) {
            reacting = true;
            timeline.after(REACTION_TIME, () -> {
                controllers.reconcile();
                scheduler.schedule();
                reacting = false;
            });
        }
    }
}
