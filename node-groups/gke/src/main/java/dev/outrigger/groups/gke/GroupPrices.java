package dev.outrigger.groups.gke;

import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.PricePolicy;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Prices the next instance of each listed group. All groups share one read of the catalog. */
final class GroupPrices {
    /** Google changes even a Spot price at most once a day. */
    private static final Duration PRICE_TTL = Duration.ofDays(1);

    private record Launch(String region, Machine machine) {}

    private final GoogleClient google;
    private final PricePolicy policy;
    private final Map<String, Launch> launches = new TreeMap<>();
    private final Map<String, BillingCatalog> catalogsByRegion = new HashMap<>();

    GroupPrices(GoogleClient google, PricePolicy policy) {
        this.google = google;
        this.policy = policy;
    }

    synchronized void startListing() {
        launches.clear();
        catalogsByRegion.values().forEach(BillingCatalog::startListing);
    }

    synchronized void add(InstanceGroup group, Machine machine) {
        launches.put(group.name(), new Launch(group.region(), machine));
    }

    synchronized Quote quote(String group, Deadline deadline) {
        Launch launch = launches.get(group);
        if (launch == null) {
            throw new ServiceException("its instance template could not be read");
        }
        Machine machine = launch.machine();
        BillingCatalog catalog =
                catalogsByRegion.computeIfAbsent(launch.region(), region -> new BillingCatalog(google, policy, region));
        Map<String, Double> amounts = machine.billedAmounts();
        double hourly = amounts.entrySet().stream()
                .mapToDouble(billed ->
                        billed.getValue() * catalog.hourly(new Sku.Item(billed.getKey(), machine.isSpot()), deadline))
                .sum();
        String what = machine.type().getName()
                + (amounts.keySet().stream().anyMatch(item -> item.startsWith("nvidia")) ? " and its GPUs" : "");
        return machine.isSpot()
                ? Quote.spot(hourly, "the Spot price of " + what, PRICE_TTL)
                : Quote.onDemand(hourly, "the on-demand price of " + what, PRICE_TTL);
    }

    /** The checks of {@code doctor} for the groups of the last listing. */
    synchronized List<Check> check(Deadline deadline) {
        return policy.check(
                launches.keySet(),
                this::quote,
                "Enable the Cloud Billing API: gcloud services enable cloudbilling.googleapis.com.",
                deadline);
    }
}
