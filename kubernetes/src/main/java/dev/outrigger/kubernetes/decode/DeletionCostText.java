package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.DeletionCost;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a pod's deletion cost from its two annotations, with the value that the ReplicaSet controller would find. */
final class DeletionCostText {
    /** Kubernetes takes no plus sign, and leading zeros only after a minus sign. */
    private static final Pattern NUMBER = Pattern.compile("0|(-[0-9]|[1-9])[0-9]*+");

    private DeletionCostText() {}

    /** Outrigger's copy with no cost beside it reads as its cost of 0, so that the copy is found and removed. */
    static @Nullable DeletionCost parse(@Nullable String cost, @Nullable String ourCopy) {
        if (cost == null) {
            return ourCopy == null ? null : new DeletionCost(0, true);
        }
        return new DeletionCost(valueOf(cost), cost.equals(ourCopy));
    }

    private static int valueOf(String text) {
        try {
            return NUMBER.matcher(text).matches() ? Integer.parseInt(text) : 0;
        } catch (NumberFormatException past32Bits) {
            return 0;
        }
    }
}
