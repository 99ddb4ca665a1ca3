package dev.outrigger.groups.aws;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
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

    /** The mix of a group with one instance type and no policy. */
    static MarketMix only(boolean spot) {
        return new MarketMix(0, spot ? 0 : 100, LOWEST_PRICE, LOWEST_PRICE, 1);
    }

    /** The chance that the next instance of a group of this size is on demand. */
    double onDemandChance(int size) {
        return size < base ? 1 : percentOnDemand / 100.0;
    }

    /** The type that an on-demand launch tries first. {@code prices} is in the order of priority. */
    String onDemandChoice(Map<String, Double> prices) {
        return onDemandStrategy.equals(LOWEST_PRICE)
                ? Collections.min(prices.entrySet(), Map.Entry.comparingByValue())
                        .getKey()
                : prices.keySet().iterator().next();
    }

    /**
     * The types that a Spot launch in a zone is taken to choose from, each as likely as the others. AWS does not
     * publish its spare capacity, so for a strategy that weighs it this is an estimate.
     *
     * @param prices of the zone, in the order of priority
     */
    List<String> spotChoices(Map<String, Double> prices) {
        Stream<String> cheapestFirst = prices.keySet().stream().sorted(Comparator.comparing(prices::get));
        Stream<String> choices = switch (spotStrategy) {
            case LOWEST_PRICE -> cheapestFirst.limit(spotPools);
            case "price-capacity-optimized" -> cheapestFirst.limit((prices.size() + 1) / 2);
            case "capacity-optimized-prioritized" -> prices.keySet().stream().limit(1);
            default -> cheapestFirst;
        };
        return choices.toList();
    }

    boolean usesSpot() {
        return percentOnDemand < 100;
    }

    boolean usesOnDemand() {
        return base > 0 || percentOnDemand > 0;
    }

    boolean usesBothMarkets() {
        return usesOnDemand() && usesSpot();
    }
}
