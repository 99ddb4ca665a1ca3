package dev.outrigger.engine.config;

import java.util.List;

/** An amount that is paid each hour whether or not it is used, and that buys on-demand nodes of the named groups at a discount. */
public record SavingsPlan(List<String> groups, double hourlyCommitment, double percent) {
    private static final Section KEYS = new Section("Savings Plan");
    private static final Option<List<String>> GROUPS =
            KEYS.required("nodeGroups", SavingOptions.GROUP_NAMES, "The groups whose on-demand nodes it covers.");
    private static final Option<Double> COMMITMENT = KEYS.required(
            "hourlyCommitment", SavingOptions.PRICE, "The part of the commitment that is left for this cluster.");
    private static final Option<Double> PERCENT =
            KEYS.required("percent", ValueType.number(99), "How far its rate is below the groups' prices.");

    static final ValueType<SavingsPlan> TYPE = ValueType.structure(
            KEYS, values -> new SavingsPlan(values.get(GROUPS), values.get(COMMITMENT), values.get(PERCENT)));

    /** How much it covers in an hour, at the groups' prices. */
    public double coverage() {
        return hourlyCommitment / (1 - percent / 100);
    }
}
