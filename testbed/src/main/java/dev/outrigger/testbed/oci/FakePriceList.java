package dev.outrigger.testbed.oci;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.cluster.Json;
import java.util.List;
import java.util.Map;

/** Some parts of Oracle's public price list, which takes no credentials. It has every currency unless asked for one. */
final class FakePriceList {
    static final String OPERATION = "ListProducts";
    static final String PATH = "/pls/apex/cetools/api/v1/products/";

    private static final String PRODUCTS = """
            - [B93113, OCPU Per Hour, [0.025]]
            - [B93114, Gigabyte Per Hour, [0.0015]]
            - [B97384, OCPU Per Hour, [0.03]]
            - [B97385, Gigabytes Per Hour, [0.002]]
            - [B93297, OCPU Per Hour, [0, 0.01]]
            - [B93298, Gigabyte Per Hour, [0, 0.0015]]
            - [B88514, OCPU Per Hour, [0.0638]]
            - [B95909, GPU Per Hour, [2]]
            - [B109485, GPU Per Hour, [6]]
            """;

    private FakePriceList() {}

    static OciReply answer(OciRequest request) {
        List<String> currencies =
                request.parameter("currencyCode").map(List::of).orElse(List.of("JPY", "USD"));
        return OciReply.json(
                200,
                Map.of(
                        "items",
                        Json.parse(PRODUCTS)
                                .valueStream()
                                .map(row -> Map.of(
                                        "partNumber", row.get(0),
                                        "metricName", row.get(1),
                                        "currencyCodeLocalizations",
                                                currencies.stream()
                                                        .map(currency -> in(currency, row.get(2)))
                                                        .toList()))
                                .toList()));
    }

    /** A part with a free allowance has a tier at zero before its paid one. */
    private static Map<String, Object> in(String currency, JsonNode tiers) {
        double rate = currency.equals("USD") ? 1 : 155;
        return Map.of(
                "currencyCode",
                currency,
                "prices",
                tiers.valueStream()
                        .map(tier -> Map.of("model", "PAY_AS_YOU_GO", "value", tier.asDouble() * rate))
                        .toList());
    }
}
