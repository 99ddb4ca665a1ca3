package dev.outrigger.groups.gke;

import com.google.api.client.http.GenericUrl;
import com.google.api.client.http.HttpResponseException;
import com.google.gson.Gson;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.PricePolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rates of Compute Engine in one region, in US dollars. The Cloud Billing Catalog has no filter, so all of its tens
 * of thousands of entries are read. A read that runs out of time goes on from its last page at the next attempt.
 */
final class BillingCatalog {
    private static final String SKUS = "https://cloudbilling.googleapis.com/v1/services/6F81-5844-456A/skus";
    private static final int PAGE_SIZE = 2500;
    private static final Duration LIFETIME = Duration.ofHours(6);

    /** Some regions are listed under two names, with rates that differ only by rounding. */
    private static final double SAME_RATE = 1.01;

    private final GoogleClient google;
    private final PricePolicy policy;
    private final String region;
    private final Gson gson = new Gson();
    private final Map<Sku.Item, List<Double>> rates = new HashMap<>();
    private Instant started = Instant.EPOCH;
    private @Nullable String nextPage;
    private boolean complete;
    private @Nullable RuntimeException failure;

    BillingCatalog(GoogleClient google, PricePolicy policy, String region) {
        this.google = google;
        this.policy = policy;
        this.region = region;
    }

    /** Allows another attempt after a failure, and drops rates that are old. */
    void startListing() {
        failure = null;
        if (Instant.now().isAfter(started.plus(LIFETIME))) {
            startOver();
        }
    }

    double hourly(Sku.Item item, Deadline deadline) {
        readRemainingPages(deadline);
        List<Double> found = rates.getOrDefault(item, List.of());
        if (found.isEmpty() || Collections.max(found) > Collections.min(found) * SAME_RATE) {
            throw new ServiceException("the Cloud Billing Catalog has " + (found.isEmpty() ? "no " : "more than one ")
                    + (item.spot() ? "Spot" : "on-demand") + " rate for " + item.name() + " in " + region);
        }
        return Collections.max(found);
    }

    private void readRemainingPages(Deadline deadline) {
        if (failure != null) {
            throw failure;
        }
        // Only the first page can show that the API is unreachable, so only it gets the short timeout.
        for (Deadline limit = policy.forCall(deadline); !complete; limit = deadline) {
            try {
                add(page(limit));
            } catch (BadInputException | ServiceException failed) {
                failure = failed;
                if (failed.getCause() instanceof HttpResponseException response && response.getStatusCode() == 400) {
                    // The page token has expired.
                    startOver();
                }
                throw failed;
            }
        }
    }

    private Sku.Page page(Deadline deadline) {
        GenericUrl url = new GenericUrl(SKUS)
                .set("currencyCode", "USD")
                .set("fields", Sku.PAGE_FIELDS)
                .set("prettyPrint", false)
                .set("pageSize", PAGE_SIZE)
                .set("pageToken", nextPage);
        return google.get(
                "cloudbilling.services.skus.list",
                "the prices",
                url,
                deadline,
                body -> Objects.requireNonNull(gson.fromJson(body, Sku.Page.class), "the response is empty"));
    }

    private void add(Sku.Page page) {
        started = nextPage == null ? Instant.now() : started;
        for (Sku sku : Objects.requireNonNullElse(page.skus(), List.<Sku>of())) {
            sku.itemIn(region)
                    .ifPresent(item -> rates.computeIfAbsent(item, unused -> new ArrayList<>())
                            .addAll(sku.hourlyRates()));
        }
        nextPage = page.nextPageToken();
        complete = nextPage == null || nextPage.isEmpty();
    }

    private void startOver() {
        rates.clear();
        nextPage = null;
        complete = false;
    }
}
