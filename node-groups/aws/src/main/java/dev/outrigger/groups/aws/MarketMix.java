package dev.outrigger.groups.aws;

import java.util.Objects;
import java.util.Optional;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.InstancesDistribution;

/**
 * How a mixed instances policy divides a group between on-demand and Spot instances, with AWS's defaults filled in.
 *
 * @param base how many instances are on demand before the percentage applies
 * @param spotPools how many of a zone's cheapest types the Spot strategy {@code lowest-price} uses
 */
record MarketMix(int base, int percentOnDemand, String onDemandStrategy, String spotStrategy, int spotPools) {
    static final String LOWEST_PRICE = "lowest-price";

    /** Empty if the group has no mixed instances policy. */
    static Optional<MarketMix> of(AutoScalingGroup group) {
        if (group.mixedInstancesPolicy() == null) {
            return Optional.empty();
        }
        InstancesDistribution given = Objects.requireNonNullElseGet(
                group.mixedInstancesPolicy().instancesDistribution(),
                () -> InstancesDistribution.builder().build());
        boolean listsTypes =
                LaunchSpecs.overrides(group).stream().anyMatch(override -> override.instanceType() != null);
        return Optional.of(new MarketMix(
                Objects.requireNonNullElse(given.onDemandBaseCapacity(), 0),
                Objects.requireNonNullElse(given.onDemandPercentageAboveBaseCapacity(), 100),
                Objects.requireNonNullElse(
                        given.onDemandAllocationStrategy(), listsTypes ? "prioritized" : LOWEST_PRICE),
                Objects.requireNonNullElse(given.spotAllocationStrategy(), LOWEST_PRICE),
                Objects.requireNonNullElse(given.spotInstancePools(), 2)));
    }

    boolean usesOnDemand() {
        return base > 0 || percentOnDemand > 0;
    }

    boolean usesBothMarkets() {
        return usesOnDemand() && percentOnDemand < 100;
    }
}
