package dev.outrigger.engine.execution;

import dev.outrigger.engine.config.DrainOptions;
import dev.outrigger.engine.config.DrainTier;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.state.Removal;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Which pods a drain evicts when, and how long each may take to stop. */
final class EvictionOrder {
    private final Settings settings;
    private final List<DrainTier> tiers;

    EvictionOrder(Settings settings) {
        this.settings = settings;
        List<DrainTier> given = settings.get(DrainOptions.DRAIN_PRIORITY_CONFIG);
        tiers = given.isEmpty()
                ? List.of(new DrainTier(0, Duration.ofSeconds(settings.get(DrainOptions.MAX_GRACEFUL_TERMINATION_SEC))))
                : given.stream()
                        .sorted(Comparator.comparingInt(DrainTier::priority))
                        .toList();
    }

    /**
     * The pods of the lowest remaining priority tier, hardest to place first. The next tier waits until they are gone. When a
     * schedule window removes the node, kube-system pods are last.
     */
    List<Pod> nextToEvict(List<Pod> all, Node node, Removal removal) {
        List<Pod> pods = (removal.policy().shrinksToMaximum() && !all.stream().allMatch(Pod::isSystem))
                ? all.stream().filter(pod -> !pod.isSystem()).toList()
                : all;
        int lowest = pods.stream().mapToInt(this::tierOf).min().orElse(0);
        List<Pod> tier = pods.stream().filter(pod -> tierOf(pod) == lowest).toList();
        // Pods that tolerate the taint may come straight back, which aborts the drain, so they are evicted before any
        // other.
        List<Pod> tolerant = tier.stream()
                .filter(pod ->
                        !removal.policy().shrinksToMaximum() && pod.shape().tolerates(WellKnownTaints.LEAVING))
                .toList();
        // The scheduler places replacements in arrival order. Pods that can run anywhere would take the only nodes that
        // suit the others, and small pods would fragment the capacity that large ones need.
        return (tolerant.isEmpty() ? tier : tolerant)
                .stream()
                        .sorted(Comparator.comparing((Pod pod) -> !pod.restrictsItsNodes())
                                .thenComparingDouble(
                                        pod -> -pod.shape().requests().largestShareOf(node.allocatable())))
                        .toList();
    }

    Duration grace(Pod pod) {
        return Collections.min(List.of(
                Duration.ofSeconds(pod.shape().graceSeconds()),
                tiers.get(tierOf(pod)).grace()));
    }

    boolean evictsDaemon(Pod pod, Removal removal) {
        String own = pod.shape().annotations().get(Annotations.ENABLE_DAEMONSET_EVICTION);
        boolean byDefault = settings.get(
                removal.policy().isEmptyOnly()
                        ? DrainOptions.DAEMONSET_EVICTION_FOR_EMPTY_NODES
                        : DrainOptions.DAEMONSET_EVICTION_FOR_OCCUPIED_NODES);
        return pod.isDaemon()
                && !pod.shape().mirror()
                && !pod.isTerminating()
                && (own == null ? byDefault : own.equals("true"));
    }

    /** A pod below every tier belongs to the first. */
    private int tierOf(Pod pod) {
        return (int) Math.max(
                0,
                tiers.stream()
                                .filter(tier -> tier.priority() <= pod.shape().priority())
                                .count()
                        - 1);
    }
}
