package dev.outrigger.engine.fleet;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import dev.outrigger.engine.settings.Option;
import dev.outrigger.engine.settings.ScaleDownOptions;
import dev.outrigger.engine.settings.ScaleUpOptions;
import dev.outrigger.engine.settings.Settings;
import java.util.ArrayList;
import java.util.List;

/** The settings that a group may override by tag or annotation, under Cluster Autoscaler's names. */
public final class GroupOptions {
    private static final List<Option<?>> OVERRIDABLE = List.of(
            ScaleDownOptions.UTILIZATION_THRESHOLD,
            ScaleDownOptions.GPU_UTILIZATION_THRESHOLD,
            ScaleDownOptions.UNNEEDED_TIME,
            ScaleDownOptions.UNREADY_TIME,
            ScaleDownOptions.IGNORE_DAEMONSETS_UTILIZATION,
            ScaleUpOptions.MAX_NODE_PROVISION_TIME,
            ScaleUpOptions.MAX_NODE_STARTUP_TIME);

    private final List<Reason> mistakes = new ArrayList<>();
    private Settings settings;

    GroupOptions(NodeGroup group, Settings general) {
        settings = general;
        group.options().asMap().forEach((name, value) -> {
            try {
                override(
                        OVERRIDABLE.stream()
                                .filter(option -> option.key().equalsIgnoreCase(name))
                                .findFirst()
                                .orElseThrow(() -> new BadInputException("a group cannot override it")),
                        value);
            } catch (BadInputException mistake) {
                mistakes.add(ReasonCode.CONFIGURATION
                        .about(
                                group.name(),
                                "option " + name + " of group " + group.name() + " is wrong: " + mistake.getMessage())
                        .withFix("Mend or remove the option. Until then the group loses no node."));
            }
        });
    }

    Settings settings() {
        return settings;
    }

    /** A mistyped option may have been meant to keep nodes longer, so each of these blocks the group's removals. */
    List<Reason> mistakes() {
        return mistakes;
    }

    private <T> void override(Option<T> option, String text) {
        settings = settings.with(option, option.type().parse(text));
    }
}
