package dev.outrigger.groups.aws;

import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.ports.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.InstancesDistribution;

/** Prices a group at the most that its next instance can cost: the most expensive type, zone and market. */
final class GroupPrices {
    private static final Duration ON_DEMAND_PRICE_TTL = Duration.ofDays(1);
    private static final Duration SPOT_PRICE_TTL = Duration.ofHours(1);

    private final Clients clients;
    private final LaunchSpecs launches;
    private @Nullable PriceList priceList;
    private @Nullable SpotHistory spotHistory;

    GroupPrices(AutoScaling autoScaling, Clients clients) {
        this.clients = clients;
        this.launches = new LaunchSpecs(autoScaling, clients);
    }

    synchronized Quote quote(AutoScalingGroup group, Deadline deadline) {
        List<LaunchSpec> specs = launches.resolve(group, deadline);
        if (specs.stream().anyMatch(spec -> spec.market() == LaunchSpec.Market.OTHER)) {
            throw new ServiceException("it launches on dedicated or reserved capacity, which has prices of its own");
        }
        List<String> types = specs.stream()
                .map(spec -> spec.type().name())
                .distinct()
                .sorted()
                .toList();
        boolean windows = runsWindows(group, deadline);
        if (isAllSpot(group, specs)) {
            spotHistory = spotHistory == null ? new SpotHistory(clients) : spotHistory;
            return mostExpensive(
                    spotHistory.hourly(types, group.availabilityZones(), windows, deadline), "Spot", SPOT_PRICE_TTL);
        }
        for (String zone : group.availabilityZones()) {
            if (zone.length() > clients.region().length() + 1) {
                throw new ServiceException("the region's prices do not hold in the zone " + zone);
            }
        }
        priceList = priceList == null ? new PriceList(clients) : priceList;
        Map<String, Double> prices = priceList.hourly(types, windows, deadline);
        for (String type : types) {
            if (!prices.containsKey(type)) {
                throw new ServiceException(
                        "the price list has no on-demand price for " + type + " in " + clients.region());
            }
        }
        return mostExpensive(prices, "on-demand", ON_DEMAND_PRICE_TTL);
    }

    private static Quote mostExpensive(Map<String, Double> prices, String market, Duration goodFor) {
        Map.Entry<String, Double> mostExpensive = prices.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .orElseThrow(() ->
                        new ServiceException("none of its instance types has a " + market + " price in its zones"));
        return new Quote(
                mostExpensive.getValue(),
                mostExpensive.getValue(),
                market.equals("Spot") ? 0 : 1,
                "the " + market + " price of " + mostExpensive.getKey()
                        + (prices.size() > 1 ? ", the most expensive of " + prices.size() + " types" : ""),
                goodFor);
    }

    private static boolean isAllSpot(AutoScalingGroup group, List<LaunchSpec> specs) {
        InstancesDistribution mix = group.mixedInstancesPolicy() == null
                ? null
                : group.mixedInstancesPolicy().instancesDistribution();
        return mix == null
                ? specs.stream().allMatch(spec -> spec.market() == LaunchSpec.Market.SPOT)
                : Objects.requireNonNullElse(mix.onDemandBaseCapacity(), 0) == 0
                        && Objects.equals(mix.onDemandPercentageAboveBaseCapacity(), 0);
    }

    private boolean runsWindows(AutoScalingGroup group, Deadline deadline) {
        Tags tags = Tags.of(group);
        return tags.labels().has(WellKnownLabels.OS, "windows")
                || ManagedNodeGroup.lookUp(tags, clients, deadline)
                        .filter(managed -> managed.imageType().startsWith("WINDOWS"))
                        .isPresent();
    }
}
