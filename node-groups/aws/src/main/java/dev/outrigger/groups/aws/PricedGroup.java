package dev.outrigger.groups.aws;

import dev.outrigger.engine.model.WellKnownLabels;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

/** What a group's price depends on. */
record PricedGroup(AutoScalingGroup group, List<LaunchSpec> specs, boolean windows) {
    static PricedGroup of(AutoScalingGroup group, @Nullable ManagedNodeGroup managed, List<LaunchSpec> specs) {
        return new PricedGroup(
                group,
                specs,
                Tags.of(group).labels().has(WellKnownLabels.OS, "windows")
                        || (managed != null && managed.imageType().startsWith("WINDOWS")));
    }

    /** In the order of the group's overrides, which is their priority. */
    List<String> types() {
        return specs.stream().map(spec -> spec.type().name()).distinct().toList();
    }

    MarketMix mix() {
        return MarketMix.of(group)
                .orElseGet(
                        () -> MarketMix.only(specs.stream().allMatch(spec -> spec.market() == LaunchSpec.Market.SPOT)));
    }
}
