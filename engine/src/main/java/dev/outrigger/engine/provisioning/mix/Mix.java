package dev.outrigger.engine.provisioning.mix;

import java.util.List;
import java.util.stream.IntStream;

/** Nodes to launch, each with its pods. Pods for which no node was left are in none. */
public record Mix(List<FilledNode> nodes, double price, int pods) {
    /** Prices are binary fractions, so sums that are equal on paper differ by about this share. */
    static final double ROUNDING = 1e-9;

    /** One node, with its pods.
     *
     * @param type the index of its type
     * @param pods how many it holds of each kind
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record FilledNode(int type, int[] pods) {}

    static Mix of(List<FilledNode> nodes, List<NodeType> types) {
        return new Mix(
                nodes,
                nodes.stream()
                        .mapToDouble(node -> types.get(node.type()).price())
                        .sum(),
                nodes.stream().mapToInt(node -> IntStream.of(node.pods()).sum()).sum());
    }

    boolean beats(Mix other) {
        return pods != other.pods ? pods > other.pods : price < other.price * (1 - ROUNDING);
    }
}
