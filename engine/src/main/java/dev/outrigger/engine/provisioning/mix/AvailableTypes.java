package dev.outrigger.engine.provisioning.mix;

import java.util.BitSet;
import java.util.List;

/** The node types that one pass of the {@link MixPacker} may still launch. */
final class AvailableTypes {
    private final List<NodeType> types;
    private final List<PodKind> kinds;

    /**
     * For each type, the earlier types that have as much room and take the same pods. While one of those is left, it is
     * not worth trying.
     */
    private final BitSet[] betterTypes;

    private final int[] left;
    private final BitSet anyLeft = new BitSet();
    private int[] worthTrying = {};

    /** The types must be sorted by price. */
    AvailableTypes(List<NodeType> types, List<PodKind> kinds) {
        this.types = types;
        this.kinds = kinds;
        left = new int[types.size()];
        betterTypes = new BitSet[types.size()];
        for (int type = 0; type < types.size(); type++) {
            BitSet better = new BitSet();
            better.set(0, type);
            for (PodKind kind : kinds) {
                if (kind.types().get(type)) {
                    better.and(kind.types());
                }
            }
            for (int other = better.nextSetBit(0); other >= 0; other = better.nextSetBit(other + 1)) {
                better.set(other, holds(types.get(other).room(), types.get(type).room()));
            }
            betterTypes[type] = better;
        }
    }

    void reset() {
        for (int type = 0; type < left.length; type++) {
            left[type] = types.get(type).available();
            anyLeft.set(type, left[type] > 0);
        }
        updateWorthTrying();
    }

    /** The types that are left, and that no other beats in every respect, cheapest first. */
    int[] worthTrying() {
        return worthTrying;
    }

    int left(int type) {
        return left[type];
    }

    /** Takes nodes of the type, or returns them if {@code count} is negative. */
    void take(int type, int count) {
        left[type] -= count;
        if (anyLeft.get(type) != left[type] > 0) {
            anyLeft.flip(type);
            updateWorthTrying();
        }
    }

    /** The cheapest type that is left and holds all these pods, or -1. */
    int cheapestFor(int[] pods) {
        BitSet suitable = (BitSet) anyLeft.clone();
        double[] load = new double[types.get(0).room().length];
        for (int kind = 0; kind < pods.length; kind++) {
            if (pods[kind] > 0) {
                suitable.and(kinds.get(kind).types());
                for (int resource = 0; resource < load.length; resource++) {
                    load[resource] += pods[kind] * kinds.get(kind).size()[resource];
                }
            }
        }
        for (int type : worthTrying) {
            if (suitable.get(type) && holds(types.get(type).room(), load)) {
                return type;
            }
        }
        return -1;
    }

    private void updateWorthTrying() {
        worthTrying = anyLeft.stream()
                .filter(type -> !betterTypes[type].intersects(anyLeft))
                .toArray();
    }

    private static boolean holds(double[] room, double[] load) {
        for (int resource = 0; resource < room.length; resource++) {
            if (load[resource] > room[resource]) {
                return false;
            }
        }
        return true;
    }
}
