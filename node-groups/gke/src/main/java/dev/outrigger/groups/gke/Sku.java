package dev.outrigger.groups.gke;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An entry of the Cloud Billing Catalog. Only its description says which machine family or GPU it is for. */
record Sku(
        @Nullable String description,
        @Nullable List<String> serviceRegions,
        @Nullable List<Pricing> pricingInfo) {
    /** The fields of a page that are read, in the syntax of the parameter {@code fields}. */
    static final String PAGE_FIELDS = "nextPageToken,skus(description,serviceRegions,"
            + "pricingInfo/pricingExpression(usageUnit,tieredRates/unitPrice))";

    private static final Pattern MACHINE =
            Pattern.compile("(?<spot>Spot Preemptible )?(?<series>.+?)(?: Instance)? (?<part>Core|Ram) running in .+");
    private static final Pattern SERIES =
            Pattern.compile("(?<family>[A-Z]\\d[A-Z]?)(?: AMD| Arm| Predefined| Memory-optimized)?(?<custom> Custom)?");
    private static final Pattern GPU =
            Pattern.compile("(?<model>Nvidia .+) GPU(?<spot> attached to Spot Preemptible VMs)? running in .+");

    /** The oldest series are described without their family. */
    private static final Map<String, String> UNNAMED_SERIES =
            Map.of("Custom", "N1 Custom", "Compute optimized", "C2", "Memory-optimized", "M1");

    /**
     * Something that is billed by the hour.
     *
     * @param name such as {@code n2 core}, {@code n2 custom ram} or {@code nvidia-tesla-t4}
     */
    record Item(String name, boolean spot) {}

    record Page(@Nullable List<Sku> skus, @Nullable String nextPageToken) {}

    record Pricing(@Nullable Expression pricingExpression) {}

    record Expression(@Nullable String usageUnit, @Nullable List<Tier> tieredRates) {}

    record Tier(@Nullable Money unitPrice) {}

    record Money(long units, long nanos) {}

    /** Empty for all other products, such as disks, commitments, sole-tenant nodes and extended memory. */
    Optional<Item> itemIn(String region) {
        if (description == null || serviceRegions == null || !serviceRegions.contains(region)) {
            return Optional.empty();
        }
        Matcher gpu = GPU.matcher(description);
        if (gpu.matches()) {
            return Optional.of(item(gpu.group("model").replace(' ', '-'), gpu));
        }
        Matcher machine = MACHINE.matcher(description);
        if (!machine.matches()) {
            return Optional.empty();
        }
        Matcher series = SERIES.matcher(UNNAMED_SERIES.getOrDefault(machine.group("series"), machine.group("series")));
        return series.matches()
                ? Optional.of(item(
                        series.group("family")
                                + (series.group("custom") == null ? " " : " custom ")
                                + machine.group("part"),
                        machine))
                : Optional.empty();
    }

    /** The rates above zero for an hour of one vCPU, GiB or GPU. */
    List<Double> hourlyRates() {
        return Stream.ofNullable(pricingInfo)
                .flatMap(List::stream)
                .flatMap(pricing -> Stream.ofNullable(pricing.pricingExpression()))
                .filter(expression -> "h".equals(expression.usageUnit()) || "GiBy.h".equals(expression.usageUnit()))
                .flatMap(expression -> Stream.ofNullable(expression.tieredRates()))
                .flatMap(List::stream)
                .flatMap(tier -> Stream.ofNullable(tier.unitPrice()))
                .map(money -> money.units() + money.nanos() / 1e9)
                .filter(rate -> rate > 0)
                .toList();
    }

    private static Item item(String name, Matcher description) {
        return new Item(name.toLowerCase(Locale.ROOT), description.group("spot") != null);
    }
}
