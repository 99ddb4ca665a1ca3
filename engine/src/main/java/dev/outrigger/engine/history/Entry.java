package dev.outrigger.engine.history;

import dev.outrigger.engine.explain.ScaleUpCause;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.state.Action;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a scan did, with its cause. The components are the stored format and the JSON of {@code history}, so they may be added, and never
 * changed.
 *
 * @param kind an {@link Action.Kind} as reports spell it, or {@link #REPLACEMENT_STARTED}
 * @param node the node's name, or the instance's ID if it has no node
 * @param reason a {@link CommandReason} as reports spell it
 * @param workloads those that new nodes are for, or whose pods have to leave; the most pods first
 * @param pods the names of those pods, up to a limit
 * @param replaces the nodes that a replacement is to remove
 */
public record Entry(
        Instant time,
        String kind,
        String nodeGroup,
        @Nullable String node,
        @Nullable Integer from,
        @Nullable Integer to,
        @Nullable String reason,
        String message,
        List<WorkloadPods> workloads,
        List<String> pods,
        List<ScaleUpCause.Option> options,
        List<String> replaces,
        @Nullable Double hourlySaving)
        implements HistoryItem {

    public static final String REPLACEMENT_STARTED = "replacementStarted";

    /** {@code name} is a {@link Workload#key}. */
    public record WorkloadPods(String name, int pods) {}

    public boolean is(Action.Kind wanted) {
        return kind.equals(Words.spelling(wanted));
    }

    public boolean isAboutNode(String name) {
        return name.equals(node) || replaces.contains(name);
    }

    /** {@code name} is {@code namespace/name}, or either of the two alone. */
    public boolean isAboutWorkload(String name) {
        return workloads.stream()
                .map(WorkloadPods::name)
                .anyMatch(key -> key.equals(name) || key.startsWith(name + "/") || key.endsWith("/" + name));
    }
}
