package dev.outrigger.engine.explain;

import dev.outrigger.engine.model.Pod;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Why a group grows.
 *
 * @param pods those that its new nodes are planned for; none if it grows for its minimum or for headroom
 * @param options what is launched comes first
 */
public record ScaleUpCause(String group, List<Pod> pods, List<Option> options) {

    /**
     * One kind of node that the pods could have had.
     *
     * @param offering the instance type, market and zone; null for a node group
     * @param nodes how many are launched; for the others, the fewest that would hold the pods' requests. Null if it is ruled out
     * @param hourlyPrice of one node; null if unknown
     * @param ruledOut why it was no choice; null if it was
     */
    public record Option(
            String nodeGroup,
            @Nullable String offering,
            boolean chosen,
            @Nullable Integer nodes,
            @Nullable Double hourlyPrice,
            @Nullable String ruledOut) {

        public Optional<Double> hourlyTotal() {
            return nodes == null || hourlyPrice == null ? Optional.empty() : Optional.of(nodes * hourlyPrice);
        }
    }
}
