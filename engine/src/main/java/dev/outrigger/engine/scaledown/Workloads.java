package dev.outrigger.engine.scaledown;

import dev.outrigger.engine.model.Budget;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Controller;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.SelectorIndex;
import dev.outrigger.engine.settings.GeneralOptions;
import dev.outrigger.engine.settings.Settings;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The controllers and budgets behind the pods. */
public final class Workloads {
    private final Cluster cluster;
    private final Map<String, Controller> controllers = new HashMap<>();

    /** Spares most pods the spelling out of their controller's key, which is a tenth of a large scan. */
    private final Map<Owner, @Nullable Controller> lastFound = new HashMap<>();

    private final SelectorIndex<Budget> budgets = new SelectorIndex<>();
    private final int expendableBelow;
    private final Instant now;
    private final Surges surges;
    private @Nullable Map<String, Integer> livePods;

    public Workloads(Cluster cluster, Settings settings, Instant now) {
        this.cluster = cluster;
        this.now = now;
        expendableBelow = settings.get(GeneralOptions.EXPENDABLE_PODS_PRIORITY_CUTOFF);
        cluster.all(Controller.class).forEach(controller -> controllers.put(controller.key(), controller));
        cluster.all(Budget.class).forEach(budget -> budgets.add(budget.namespace(), budget.selector(), budget));
        surges = new Surges(cluster, this::fate, now);
    }

    public Surges surges() {
        return surges;
    }

    public Fate fate(Pod pod) {
        return Fate.of(pod, expendableBelow, now);
    }

    @Nullable
    Controller controller(Pod pod) {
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

    List<Budget> budgets(Pod pod) {
        return budgets.find(
                pod.namespace(), pod.labels(), budget -> budget.selector().matches(pod.labels()));
    }

    /** A stopping pod needs a place only until its successor exists, which for a StatefulSet is once it is gone. */
    boolean needsPlace(Pod pod) {
        Fate fate = fate(pod);
        return (fate == Fate.MOVES && !surges.hasSuccessor(pod))
                || (fate == Fate.STOPPING
                        && pod.shape().priority() >= expendableBelow
                        && isShortOfPods(pod.controllerKey()));
    }

    boolean isShortOfPods(String controllerKey) {
        Controller controller = controllers.get(controllerKey);
        if (livePods == null) {
            livePods = cluster.pods().stream()
                    .filter(pod -> !pod.isFinished() && !pod.isTerminating())
                    .collect(Collectors.toMap(Pod::controllerKey, pod -> 1, Integer::sum));
        }
        return controller != null && livePods.getOrDefault(controllerKey, 0) < controller.replicas();
    }
}
