package dev.outrigger.engine.config;

import java.util.List;

/** A negotiated discount on the prices of the named groups. Several discounts on one group multiply. */
public record Discount(List<String> groups, double percent) {
    private static final Section KEYS = new Section("discount");
    private static final Option<List<String>> GROUPS =
            KEYS.required("nodeGroups", SavingOptions.GROUP_NAMES, "The groups that it applies to.");
    private static final Option<Double> PERCENT =
            KEYS.required("percent", ValueType.number(100), "How much less than their prices is paid.");

    static final ValueType<Discount> TYPE =
            ValueType.structure(KEYS, values -> new Discount(values.get(GROUPS), values.get(PERCENT)));
}
