package dev.outrigger.engine.cluster;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.devices.DeviceClaims;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Controller;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.SchedulingGroup;
import dev.outrigger.engine.model.SelectorIndex;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Looks up the controllers and PodDisruptionBudgets of pods. */
public final class Workloads {
    private final Cluster cluster;
    private final Map<String, Controller> controllers = new HashMap<>();

    /** A cache that avoids building the controller key for most pods, which otherwise takes a tenth of a large scan. */
    private final Map<Owner, @Nullable Controller> lastFound = new HashMap<>();

    private final SelectorIndex<PodDisruptionBudget> pdbs = new SelectorIndex<>();
    private final int expendableBelow;
    private final Instant now;
    private final Surges surges;
    private final DeviceClaims deviceClaims;
    private final Map<String, SchedulingGroup> schedulingGroups = new HashMap<>();
    private @Nullable Map<String, Integer> livePods;

    public Workloads(Cluster cluster, Settings settings, Instant now) {
        this.cluster = cluster;
        this.now = now;
        expendableBelow = settings.get(GeneralOptions.EXPENDABLE_PODS_PRIORITY_CUTOFF);
        cluster.all(Controller.class).forEach(controller -> controllers.put(controller.key(), controller));
        cluster.all(PodDisruptionBudget.class).forEach(pdb -> pdbs.add(pdb.namespace(), pdb.selector(), pdb));
        deviceClaims = new DeviceClaims(cluster);
        cluster.all(SchedulingGroup.class)
                .forEach(group -> schedulingGroups.put(group.namespace() + "/" + group.name(), group));
        surges = new Surges(cluster, this::drainClass, now);
    }

    public Surges surges() {
        return surges;
    }

    public DeviceClaims deviceClaims() {
        return deviceClaims;
    }

    /** What the pod depends on that the engine cannot simulate, as phrases. Such a pod is neither moved nor given a node. */
    public List<String> unmodelled(Pod pod) {
        List<String> ofDevices = deviceClaims.unmodelled(pod);
        List<String> all = ofDevices.isEmpty()
                ? pod.shape().unmodelled()
                : Lists.join(pod.shape().unmodelled(), ofDevices);
        String name = pod.shape().schedulingGroup();
        if (name == null) {
            return all;
        }
        SchedulingGroup group = schedulingGroups.get(pod.namespace() + "/" + name);
        return group != null && group.unmodelled().isEmpty()
                ? all
                : Lists.join(
                        all,
                        List.of(
                                group == null
                                        ? "the PodGroup " + name + ", which was not found"
                                        : "a PodGroup with " + group.unmodelled()));
    }

    /** The pod's scheduling group, if that is a gang. */
    public Optional<SchedulingGroup> gangOf(Pod pod) {
        return pod.shape().schedulingGroup() == null
                ? Optional.empty()
                : Optional.ofNullable(schedulingGroups.get(
                                pod.namespace() + "/" + pod.shape().schedulingGroup()))
                        .filter(group -> group.minCount() > 1);
    }

    public DrainClass drainClass(Pod pod) {
        return DrainClass.of(pod, expendableBelow, now);
    }

    @Nullable
    public Controller controller(Pod pod) {
        Owner owner = pod.controller();
        if (owner == null || !owner.builtIn()) {
            return null;
        }
        Controller found = lastFound.get(owner);
        if (found == null || !found.namespace().equals(pod.namespace())) {
            found = controllers.get(pod.controllerKey());
            lastFound.put(owner, found);
        }
        return found;
    }

    public List<PodDisruptionBudget> pdbs(Pod pod) {
        return pdbs.find(pod.namespace(), pod.labels(), pdb -> pdb.selector().matches(pod.labels()));
    }

    /**
     * Whether the pod needs capacity on another node. A terminating pod does only until its replacement exists, which
     * for a StatefulSet is after the pod is gone.
     */
    public boolean needsPlace(Pod pod) {
        DrainClass drainClass = drainClass(pod);
        return (drainClass == DrainClass.MOVES && !surges.hasReplacement(pod))
                || (drainClass == DrainClass.STOPPING
                        && pod.shape().priority() >= expendableBelow
                        && isShortOfPods(pod.controllerKey()));
    }

    public boolean isShortOfPods(String controllerKey) {
        Controller controller = controllers.get(controllerKey);
        if (livePods == null) {
            livePods = cluster.pods().stream()
                    .filter(pod -> !pod.isFinished() && !pod.isTerminating())
                    .collect(Collectors.toMap(Pod::controllerKey, pod -> 1, Integer::sum));
        }
        return controller != null && livePods.getOrDefault(controllerKey, 0) < controller.replicas();
    }
}
