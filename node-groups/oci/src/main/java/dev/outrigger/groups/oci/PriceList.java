package dev.outrigger.groups.oci;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Oracle's public price list, in US dollars. It needs no credentials, and the SDK has no client for it. */
final class PriceList {
    static final String PUBLIC_ENDPOINT = "https://apexapps.oracle.com";

    private static final String PATH = "/pls/apex/cetools/api/v1/products/?currencyCode=USD";
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(20);

    private final Map<String, JsonNode> productsByPart = new HashMap<>();

    private PriceList(JsonNode products) {
        products.forEach(
                product -> productsByPart.put(product.path("partNumber").asText(), product));
    }

    static PriceList fetch(String endpoint, Deadline deadline) {
        URI address = URI.create(endpoint).resolve(PATH);
        String failed = "could not read the price list at " + address.getHost() + ": ";
        Future<HttpResponse<byte[]>> call = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(HttpClient.Redirect.NORMAL)
                .build()
                .sendAsync(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofByteArray());
        try {
            HttpResponse<byte[]> response =
                    call.get(deadline.timeout(CALL_TIMEOUT).toMillis(), TimeUnit.MILLISECONDS);
            if (response.statusCode() != 200) {
                throw new ServiceException(failed + "HTTP " + response.statusCode());
            }
            return new PriceList(new ObjectMapper().readTree(response.body()).path("items"));
        } catch (IOException malformed) {
            throw new ServiceException(failed + "the response is not JSON", malformed);
        } catch (ExecutionException unreachable) {
            throw new ServiceException(failed + unreachable.getCause(), unreachable);
        } catch (TimeoutException timeout) {
            throw new ServiceException(failed + "timed out; a private subnet needs a NAT gateway for it", timeout);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new ServiceException(failed + "interrupted", interrupted);
        } finally {
            call.cancel(true);
        }
    }

    /**
     * A part's pay-as-you-go price beyond any free allowance.
     *
     * @param unit what the price must be for, each hour: {@code OCPU}, {@code Gigabyte} or {@code GPU}
     */
    double hourly(String part, String unit) {
        JsonNode product = productsByPart.get(part);
        if (product == null || !product.path("metricName").asText().matches("(?i)" + unit + "s? Per Hour")) {
            throw new ServiceException("the price list has no part " + part + " that is priced by " + unit);
        }
        // Oracle's guide calls the list of currencies "prices", and the service "currencyCodeLocalizations".
        List<Double> rates = product.path(product.has("prices") ? "prices" : "currencyCodeLocalizations")
                .valueStream()
                .filter(currency -> currency.path("currencyCode").asText().equals("USD"))
                .flatMap(currency -> currency.path("prices").valueStream())
                .filter(price -> price.path("model").asText().equals("PAY_AS_YOU_GO"))
                .map(price -> price.path("value").asDouble())
                .filter(rate -> rate > 0)
                .distinct()
                .toList();
        if (rates.size() != 1) {
            throw new ServiceException("the price list has " + rates.size() + " paid rates for part " + part);
        }
        return rates.get(0);
    }
}
