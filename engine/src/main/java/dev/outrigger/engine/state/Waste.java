package dev.outrigger.engine.state;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What keeping each node has cost so far, compared with its best replacement.
 *
 * @param at when the figures were last brought up to date
 * @param searchedAt when all nodes were last searched for savings
 * @param nodes by the {@link Digest} of the node's name and UID
 */
public record Waste(Instant at, Instant searchedAt, Map<String, OfNode> nodes) {
    /** What one node has wasted. Its name makes the state readable.
     *
     * @param seconds for how long it has had a cheaper replacement
     * @param set the name of the first node of that replacement; null if that node is now in a set without it
     */
    public record OfNode(
            String node,
            double money,
            double seconds,
            @Nullable String set) {}
}
