package dev.outrigger.engine.settings;

import static dev.outrigger.engine.settings.ValueType.TEXT;

import java.util.List;

/** Which node groups Outrigger manages. */
public final class ProviderOptions {
    static final Section SECTION = new Section("Node groups");

    public static final Option<ProviderName> PROVIDER =
            SECTION.add("provider", ValueType.choice(ProviderName.class), "static", "Where node groups come from.");
    public static final Option<List<NamedGroup>> NODES = SECTION.add(
            "nodes",
            ValueType.scalar("min:max:name", ProviderOptions::namedGroup).list(),
            "",
            "Groups by name, each with its bounds.");
    public static final Option<List<String>> NODE_GROUP_AUTO_DISCOVERY = SECTION.add(
            "nodeGroupAutoDiscovery",
            TEXT.repeated(),
            "",
            "Finds groups by tag or label, in the provider's own spelling.");
    public static final Option<String> CLUSTER_NAME =
            SECTION.add("clusterName", TEXT, "", "The cluster's name or ID at its cloud.");

    private ProviderOptions() {}

    private static NamedGroup namedGroup(String text) {
        String[] parts = text.split(":", 3);
        return new NamedGroup(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]), parts[2]);
    }
}
