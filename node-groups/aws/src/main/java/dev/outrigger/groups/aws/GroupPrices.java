package dev.outrigger.groups.aws;

import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.PricePolicy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Prices the next instance of each listed group, from what the listing has found out that the group launches. */
final class GroupPrices {
    private static final Duration ON_DEMAND_PRICE_TTL = Duration.ofDays(1);
    private static final Duration SPOT_PRICE_TTL = Duration.ofHours(1);

    /** The market of the next instance changes when a group's size crosses its on-demand base. */
    private static final Duration BASE_CAPACITY_TTL = Duration.ofMinutes(10);

    private final Clients clients;
    private final PricePolicy policy;
    private final Map<String, PricedGroup> groups = new TreeMap<>();
    private final PriceCache<Double> onDemand = new PriceCache<>(this::fetchOnDemand, PriceList.TYPES_PER_CALL);
    private final PriceCache<Map<String, Double>> spot = new PriceCache<>(this::fetchSpot, SpotHistory.TYPES_PER_CALL);
    private @Nullable PriceList priceList;

    GroupPrices(Clients clients, PricePolicy policy) {
        this.clients = clients;
        this.policy = policy;
    }

    synchronized void startListing() {
        groups.clear();
        onDemand.clear();
        spot.clear();
    }

    synchronized void add(PricedGroup priced) {
        groups.put(priced.group().autoScalingGroupName(), priced);
    }

    synchronized Quote quote(String name, Deadline deadline) {
        PricedGroup priced = groups.get(name);
        if (priced == null) {
            throw new ServiceException("its instance types could not be read");
        }
        if (priced.specs().stream().anyMatch(spec -> spec.market() == LaunchSpec.Market.OTHER)) {
            throw new ServiceException("it launches on dedicated or reserved capacity, which has prices of its own");
        }
        MarketMix mix = priced.mix();
        if (!mix.usesBothMarkets()) {
            return mix.usesSpot() ? spotQuote(priced, deadline) : onDemandQuote(priced, deadline);
        }
        double chance = mix.onDemandChance(priced.group().desiredCapacity());
        Quote listed = onDemandQuote(priced, deadline);
        Duration goodFor = mix.base() > 0 ? BASE_CAPACITY_TTL : SPOT_PRICE_TTL;
        if (chance == 1) {
            return new Quote(
                    listed.hourly(), listed.ceiling(), 1, listed.basis() + ", within its on-demand base", goodFor);
        }
        return blend(listed, chance, spotQuote(priced, deadline), goodFor);
    }

    private static Quote blend(Quote listed, double chance, Quote spot, Duration goodFor) {
        double hourly = chance * listed.hourly() + (1 - chance) * spot.hourly();
        long percent = Math.round(100 * chance);
        return new Quote(
                hourly,
                Math.max(listed.ceiling(), spot.ceiling()),
                chance * listed.hourly() / hourly,
                chance == 0
                        ? spot.basis() + ", above its on-demand base"
                        : percent + "% at " + listed.basis() + ", and " + (100 - percent) + "% at " + spot.basis(),
                goodFor);
    }

    private Quote onDemandQuote(PricedGroup priced, Deadline deadline) {
        for (String zone : priced.group().availabilityZones()) {
            if (zone.length() > clients.region().length() + 1) {
                throw new ServiceException("the region's prices do not hold in the zone " + zone);
            }
        }
        Map<String, Double> prices = onDemand.of(priced, groupsThat(MarketMix::usesOnDemand), deadline);
        for (String type : priced.types()) {
            if (!prices.containsKey(type)) {
                throw new ServiceException(
                        "the price list has no on-demand price for " + type + " in " + clients.region());
            }
        }
        String type = priced.mix().onDemandChoice(prices);
        return new Quote(
                Objects.requireNonNull(prices.get(type)),
                Collections.max(prices.values()),
                1,
                "the on-demand price of " + type
                        + (prices.size() > 1 ? ", the first choice of " + prices.size() + " types" : ""),
                ON_DEMAND_PRICE_TTL);
    }

    /** Auto Scaling spreads a group evenly over its zones, so each zone that has a price counts alike. */
    private Quote spotQuote(PricedGroup priced, Deadline deadline) {
        Map<String, Map<String, Double>> prices = spot.of(priced, groupsThat(MarketMix::usesSpot), deadline);
        List<Double> zoneMeans = new ArrayList<>();
        Set<String> chosen = new TreeSet<>();
        double ceiling = 0;
        for (String zone : priced.group().availabilityZones()) {
            Map<String, Double> offered = new LinkedHashMap<>();
            prices.forEach((type, byZone) -> {
                if (byZone.containsKey(zone)) {
                    offered.put(type, byZone.get(zone));
                }
            });
            if (!offered.isEmpty()) {
                List<String> choices = priced.mix().spotChoices(offered);
                chosen.addAll(choices);
                zoneMeans.add(mean(choices.stream().map(offered::get).toList()));
                ceiling = Math.max(ceiling, Collections.max(offered.values()));
            }
        }
        if (zoneMeans.isEmpty()) {
            throw new ServiceException("none of its instance types has a Spot price in its zones");
        }
        String basis = (chosen.size() > 1 || zoneMeans.size() > 1 ? "the mean Spot price of " : "the Spot price of ")
                + (chosen.size() > 1 ? Words.count(chosen.size(), "type") : String.join("", chosen))
                + (zoneMeans.size() > 1 ? " in " + Words.count(zoneMeans.size(), "zone") : "");
        // Rounding can take a mean of equal prices above each of them.
        return new Quote(Math.min(ceiling, mean(zoneMeans)), ceiling, 0, basis, SPOT_PRICE_TTL);
    }

    private static double mean(List<Double> prices) {
        return prices.stream().mapToDouble(Double::doubleValue).average().orElseThrow();
    }

    private List<PricedGroup> groupsThat(Predicate<MarketMix> useTheMarket) {
        return groups.values().stream()
                .filter(group -> useTheMarket.test(group.mix()))
                .toList();
    }

    private Map<String, Double> fetchOnDemand(List<String> types, boolean windows, Deadline deadline) {
        priceList = priceList == null ? new PriceList(clients, policy) : priceList;
        return priceList.hourly(types, windows, deadline);
    }

    private Map<String, Map<String, Double>> fetchSpot(List<String> types, boolean windows, Deadline deadline) {
        return new SpotHistory(clients, policy).hourly(types, windows, deadline);
    }
}
