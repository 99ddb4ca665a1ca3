package dev.outrigger.runtime.metrics;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends metrics to {@code otlpEndpoint}, and returns once they have arrived, because a function is frozen as soon as its handler returns. It sends nothing
 * twice: the counters are cumulative, so the next export makes up for a lost one.
 */
public final class OtlpExporter implements Measurements.Exporter {
    /** For everything, the read of the secret included. It is well below the default interval between ticks. */
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    /** After a failure nothing is sent for this long, so that a collector that is down costs little time. */
    private static final Duration BACKOFF = Duration.ofMinutes(1);

    private static final Duration HEADERS_TTL = Duration.ofMinutes(15);
    private static final String PATH = "/v1/metrics";

    private record Headers(String text, Instant readAt) {}

    private final String cluster;
    private final Function<Deadline, String> headerSource;
    private final Clock clock;
    private volatile @Nullable HttpClient http;
    private volatile @Nullable Headers headers;
    private Instant quietUntil = Instant.MIN;

    /** {@code headerSource} gives text in the form of OTEL_EXPORTER_OTLP_HEADERS: {@code name=value,name=value}, or empty for none. */
    public OtlpExporter(String cluster, Function<Deadline, String> headerSource, Clock clock) {
        this.cluster = cluster;
        this.headerSource = headerSource;
        this.clock = clock;
    }

    @Override
    public void export(Measurements measurements, Settings settings, Deadline deadline) {
        String endpoint = settings.get(GeneralOptions.OTLP_ENDPOINT).replaceFirst("/+$", "");
        if (endpoint.isEmpty() || clock.instant().isBefore(quietUntil)) {
            return;
        }
        String address = endpoint.endsWith(PATH) ? endpoint : endpoint + PATH;
        Duration timeout = deadline.timeout(TIMEOUT);
        // A name look-up or a cloud's client can outlast its own timeout, so the caller only waits for another thread.
        FutureTask<HttpResponse<String>> call = new FutureTask<>(() -> send(address, measurements, timeout));
        Thread thread = new Thread(call, "otlp");
        thread.setDaemon(true);
        thread.start();
        Optional<String> failure = failureOf(call, timeout);
        if (failure.isPresent()) {
            quietUntil = clock.instant().plus(BACKOFF);
            throw new ServiceException("the metrics could not be sent to " + address + ": " + failure.get());
        }
    }

    private static Optional<String> failureOf(FutureTask<HttpResponse<String>> call, Duration timeout) {
        try {
            HttpResponse<String> response = call.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
            // The body is not quoted, since a proxy's error page may repeat the request's headers.
            return response.statusCode() / 100 != 2
                    ? Optional.of("HTTP " + response.statusCode())
                    : response.body().matches("(?s).*\"rejectedDataPoints\" *: *\"?[1-9].*")
                            ? Optional.of("the collector rejected some of them")
                            : Optional.empty();
        } catch (TimeoutException slow) {
            return Optional.of("no answer in " + timeout.toMillis() + " ms");
        } catch (ExecutionException failed) {
            Throwable cause = Objects.requireNonNullElse(failed.getCause(), failed);
            return Optional.of(
                    cause instanceof BadInputException || cause instanceof ServiceException
                            ? String.valueOf(cause.getMessage())
                            : cause.getClass().getSimpleName());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return Optional.of("interrupted");
        }
    }

    private HttpResponse<String> send(String address, Measurements measurements, Duration timeout)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address))
                .timeout(timeout)
                .POST(HttpRequest.BodyPublishers.ofString(new OtlpJson(cluster, measurements).toString()));
        addHeaders(request, Deadline.after(timeout));
        HttpClient client = http;
        if (client == null) {
            // It follows no redirect, so the headers go to the configured host alone.
            client = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .connectTimeout(TIMEOUT)
                    .build();
            http = client;
        }
        HttpResponse<String> response = client.send(
                request.setHeader("Content-Type", "application/json").build(), HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() == 401 || response.statusCode() == 403) {
            headers = null;
        }
        return response;
    }

    private void addHeaders(HttpRequest.Builder request, Deadline deadline) {
        Headers known = headers;
        if (known == null || clock.instant().isAfter(known.readAt().plus(HEADERS_TTL))) {
            known = new Headers(headerSource.apply(deadline).strip(), clock.instant());
        }
        for (String header :
                known.text().isEmpty() ? new String[0] : known.text().split(",", -1)) {
            String[] parts = header.split("=", 2);
            try {
                // A plus sign, as in Base64, is no space here.
                request.header(
                        parts[0].strip(),
                        URLDecoder.decode(parts[1].strip().replace("+", "%2B"), StandardCharsets.UTF_8));
            } catch (IllegalArgumentException | ArrayIndexOutOfBoundsException malformed) {
                // The exception quotes the secret, so it is left out.
                throw new BadInputException("the secret with the headers must have the form name=value,name=value");
            }
        }
        headers = known;
    }
}
