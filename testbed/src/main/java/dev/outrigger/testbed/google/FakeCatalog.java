package dev.outrigger.testbed.google;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Compute Engine's entries in the Cloud Billing Catalog. It has no filter, its pages are small, and beside each rate
 * are others that a loose match of the description would take for it.
 */
final class FakeCatalog {
    static final String PATH = "/v1/services/6F81-5844-456A/skus";

    private static final int PAGE_SIZE = 40;

    private final List<Map<String, Object>> skus = new ArrayList<>();

    FakeCatalog() {
        addSeries("E2 Instance", 0.02, 0.003);
        addSeries("N1 Predefined Instance", 0.03, 0.004);
        addSeries("Custom Instance", 0.033, 0.0044);
        addSeries("N2 Instance", 0.032, 0.0042);
        addSeries("N2D AMD Custom Instance", 0.029, 0.0039);
        addSeries("Compute optimized", 0.034, 0.0045);
        addSeries("T2A Arm Instance", 0.025, 0.0034);
        addSeries("G2 Instance", 0.025, 0.003);
        addGpu("Nvidia L4", 0.56);
        addGpu("Nvidia Tesla V100", 2.48);
    }

    /** Adds an entry in the cluster's region. Its unit is GiB-hours for memory, and otherwise hours. */
    synchronized void add(String description, double price) {
        add(description, FakeGoogleCloud.REGION, price);
    }

    /** The last page carries an empty token, as Google's does. */
    synchronized Map<String, Object> page(String token) {
        int from = token.isEmpty() ? 0 : Integer.parseInt(token);
        int to = Math.min(skus.size(), from + PAGE_SIZE);
        return Map.of(
                "skus",
                List.copyOf(skus.subList(from, to)),
                "nextPageToken",
                to < skus.size() ? Integer.toString(to) : "");
    }

    /** Spot costs a quarter. */
    private void addSeries(String series, double core, double gib) {
        new TreeMap<>(Map.of(" Core", core, " Ram", gib)).forEach((part, price) -> {
            add(series + part + " running in Belgium", price);
            add("Spot Preemptible " + series + part + " running in Belgium", price / 4);
            add(series + part + " running in Zurich", "europe-west6", price * 2);
            add("Sole Tenancy Premium for " + series + part + " running in Belgium", price / 10);
            add(series.replace(" Instance", "") + " Sole Tenancy Instance" + part + " running in Belgium", price * 2);
            add(series.replace(" Instance", "") + " Extended Instance" + part + " running in Belgium", price * 2);
        });
    }

    private void addGpu(String model, double price) {
        add(model + " GPU running in Belgium", price);
        add(model + " GPU attached to Spot Preemptible VMs running in Belgium", price / 4);
        add(model + " GPU attached to DWS Defined Duration VMs running in Belgium", price / 2);
        add("Commitment v1: " + model + " GPU running in Belgium for 1 Year", price / 2);
    }

    private void add(String description, String region, double price) {
        long nanos = Math.round(price * 1e9);
        Map<String, Object> money = Map.of(
                "currencyCode", "USD", "units", Long.toString(nanos / 1_000_000_000), "nanos", nanos % 1_000_000_000);
        Map<String, Object> expression = Map.of(
                "usageUnit",
                description.contains(" Ram ") ? "GiBy.h" : "h",
                "tieredRates",
                List.of(Map.of("unitPrice", money)));
        skus.add(Map.of(
                "description", description,
                "serviceRegions", List.of(region),
                "pricingInfo", List.of(Map.of("pricingExpression", expression))));
    }
}
