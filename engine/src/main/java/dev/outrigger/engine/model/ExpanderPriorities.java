package dev.outrigger.engine.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The ConfigMap {@code cluster-autoscaler-priority-expander}.
 *
 * @param patterns for each priority, regular expressions for group names
 * @param problem why its text could not be read; the patterns are then empty
 */
public record ExpanderPriorities(
        String namespace,
        Map<Integer, List<String>> patterns,
        @Nullable String problem) implements ClusterObject {}
