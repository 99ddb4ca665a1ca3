package dev.outrigger.engine.execution;

import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Controller;
import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.ports.ClusterApi;
import dev.outrigger.engine.ports.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives the pods on steered nodes a low deletion cost, so that a ReplicaSet that scales in deletes those first, and
 * takes the cost off all others. The permission is optional, so a denial is no fault.
 */
public final class DeletionCosts {
    private static final int MOST_IN_A_SCAN = 100;
    private static final Duration LONGEST_TIME = Duration.ofSeconds(3);
    private static final Duration PAUSE_AFTER_DENIAL = Duration.ofHours(1);

    /** A null cost removes Outrigger's. */
    private record Change(Pod pod, @Nullable Integer cost) {}

    private DeletionCosts() {}

    static void update(ExecutionContext context) {
        Instant deniedAt = context.writer().state().timers().deletionCostsDeniedAt();
        if (deniedAt != null && Duration.between(deniedAt, context.now()).abs().compareTo(PAUSE_AFTER_DENIAL) < 0) {
            return;
        }
        Duration stopAt = context.deadline().remaining().minus(LONGEST_TIME);
        for (Change change : changes(context)) {
            Outcome outcome = context.api()
                    .setDeletionCost(
                            change.pod(), change.cost(), context.timeLimit().forWrite());
            if (outcome instanceof Outcome.Refused refused && refused.denied()) {
                context.writer()
                        .change(state -> state.withTimers(state.timers().withDeletionCostsDeniedAt(context.now())));
                return;
            }
            if (context.deadline().remaining().compareTo(stopAt) < 0) {
                return;
            }
        }
    }

    /** Takes off all of Outrigger's costs. Returns false if a later attempt could take off more. */
    public static boolean removeAll(ClusterApi api, TimeLimit time) {
        boolean finished = true;
        for (Pod pod : api.read("", time.forCalls()).pods()) {
            if (pod.deletionCost() != null && pod.deletionCost().ours()) {
                Outcome outcome = api.setDeletionCost(pod, null, time.forWrite());
                if (outcome instanceof Outcome.Refused refused && refused.denied()) {
                    return true;
                }
                finished &= outcome instanceof Outcome.Accepted;
            }
        }
        return finished;
    }

    /** The costs that must come off are first, and then the lowest. */
    private static List<Change> changes(ExecutionContext context) {
        Map<String, Integer> byNode = context.may(Permission.EXECUTE_REMOVALS)
                ? context.plan().steered().deletionCosts()
                : Map.of();
        Set<String> steerable = byNode.isEmpty() ? Set.of() : steerableControllers(context.cluster());
        List<Change> changes = new ArrayList<>();
        for (Pod pod : context.cluster().pods()) {
            DeletionCost present = pod.deletionCost();
            Integer ofNode = pod.nodeName() == null ? null : byNode.get(pod.nodeName());
            Integer wanted = ofNode != null && steerable.contains(pod.controllerKey()) ? ofNode : null;
            if ((present == null ? wanted != null : present.ours() && !Objects.equals(wanted, present.value()))
                    && !pod.isTerminating()) {
                changes.add(new Change(pod, wanted));
            }
        }
        return changes.stream()
                .sorted(Comparator.comparingInt(change -> Objects.requireNonNullElse(change.cost(), Integer.MIN_VALUE)))
                .limit(MOST_IN_A_SCAN)
                .toList();
    }

    /**
     * The ReplicaSets that have a pod to choose. One with somebody else's cost on any pod is left alone, since they
     * have chosen its order.
     */
    private static Set<String> steerableControllers(Cluster cluster) {
        Set<String> keys = cluster.all(Controller.class).stream()
                .filter(controller -> controller.kind().equals("ReplicaSet") && controller.replicas() > 1)
                .map(Controller::key)
                .collect(Collectors.toCollection(HashSet::new));
        cluster.pods().stream()
                .filter(pod -> pod.deletionCost() != null && !pod.deletionCost().ours())
                .forEach(pod -> keys.remove(pod.controllerKey()));
        return keys;
    }
}
