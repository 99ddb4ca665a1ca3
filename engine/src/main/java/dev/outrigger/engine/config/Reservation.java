package dev.outrigger.engine.config;

import java.util.List;

/**
 * Nodes that are paid for whether or not they run: Reserved Instances, capacity reservations or committed use. The
 * named groups share them.
 */
public record Reservation(List<String> groups, int nodes) {
    private static final Section KEYS = new Section("reservation");
    private static final Option<List<String>> GROUPS =
            KEYS.required("nodeGroups", SavingOptions.GROUP_NAMES, "The groups whose nodes it covers.");
    private static final Option<Integer> NODES =
            KEYS.required("nodes", ValueType.integer(1), "How many of their on-demand nodes it covers, in all.");

    static final ValueType<Reservation> TYPE =
            ValueType.structure(KEYS, values -> new Reservation(values.get(GROUPS), values.get(NODES)));
}
