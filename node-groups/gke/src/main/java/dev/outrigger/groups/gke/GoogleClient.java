package dev.outrigger.groups.gke;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.api.client.googleapis.json.GoogleJsonError;
import com.google.api.client.googleapis.json.GoogleJsonResponseException;
import com.google.api.client.http.GenericUrl;
import com.google.api.client.http.HttpRequest;
import com.google.api.client.http.HttpResponse;
import com.google.api.client.http.HttpResponseException;
import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.http.json.JsonHttpContent;
import com.google.api.client.json.GenericJson;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.compute.Compute;
import com.google.api.services.compute.model.Operation;
import com.google.api.services.container.Container;
import com.google.auth.Retryable;
import com.google.auth.oauth2.GoogleCredentials;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The authenticated Google API clients. Applies the deadline to each call, translates errors, and never retries. */
final class GoogleClient {
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(25);
    private static final Set<String> RETRYABLE_ERRORS =
            Set.of("rateLimitExceeded", "userRateLimitExceeded", "resourceNotReady");

    final Compute compute;
    final Container container;
    private final GoogleCredentials credentials;
    private final String cluster;

    /** Messages name {@code cluster}, since its resource name holds the project and the location. */
    GoogleClient(GoogleCredentials credentials, HttpTransport transport, String cluster) {
        this.credentials = credentials;
        this.cluster = cluster;
        compute = new Compute.Builder(transport, GsonFactory.getDefaultInstance(), this::addAuthHeaders)
                .setApplicationName("outrigger")
                .build();
        container = new Container.Builder(transport, GsonFactory.getDefaultInstance(), this::addAuthHeaders)
                .setApplicationName("outrigger")
                .build();
    }

    /** A transport that redirects all Google API requests to {@code endpoint}, if that is set. */
    static HttpTransport transport(@Nullable String endpoint) {
        if (endpoint == null || endpoint.isEmpty()) {
            return new NetHttpTransport();
        }
        return new NetHttpTransport.Builder()
                .setConnectionFactory(url -> (HttpURLConnection) (url.getHost().endsWith(".googleapis.com")
                                ? URI.create(endpoint).resolve(url.getFile()).toURL()
                                : url)
                        .openConnection())
                .build();
    }

    /** An access token that is not about to expire. */
    String token(Deadline deadline) {
        return token("the API server of " + cluster + asAccount(), deadline);
    }

    private String token(String purpose, Deadline deadline) {
        try {
            return callWithTimeout(deadline, () -> {
                credentials.refreshIfExpired();
                return currentToken();
            });
        } catch (IOException failure) {
            String message = "cannot sign in to Google for " + purpose + ": " + reason(failure);
            throw isCredentialError(failure)
                    ? new BadInputException(message, failure)
                    : new ServiceException(message, failure);
        }
    }

    /**
     * Sends one read request.
     *
     * @param permission the IAM permission that the request needs, for error messages
     */
    <T> T read(String permission, String subject, Deadline deadline, Callable<T> call) {
        token(describe(permission, subject), deadline);
        try {
            return callWithTimeout(deadline, call);
        } catch (IOException failure) {
            throw translate(permission, subject, failure);
        }
    }

    /** Returns which of these permissions the caller has on the project. */
    List<?> grantedPermissions(String project, List<String> permissions, Deadline deadline) {
        GenericUrl url = new GenericUrl(
                "https://cloudresourcemanager.googleapis.com/v1/projects/" + project + ":testIamPermissions");
        GenericJson response = read(
                "testIamPermissions",
                "project " + project,
                deadline,
                () -> compute.getRequestFactory()
                        .buildPostRequest(
                                url,
                                new JsonHttpContent(
                                        GsonFactory.getDefaultInstance(), Map.of("permissions", permissions)))
                        .setParser(compute.getObjectParser())
                        .execute()
                        .parseAs(GenericJson.class));
        return response.get("permissions") instanceof List<?> list ? list : List.of();
    }

    /** Reads from an API that has no client library here. {@code parser} gets the body as it arrives. */
    <T> T get(String method, String subject, GenericUrl url, Deadline deadline, Function<Reader, T> parser) {
        return read(method, subject, deadline, () -> {
            HttpResponse response = compute.getRequestFactory()
                    .buildGetRequest(url)
                    .setThrowExceptionOnExecuteError(false)
                    .execute();
            if (!response.isSuccessStatusCode()) {
                throw GoogleJsonResponseException.from(GsonFactory.getDefaultInstance(), response);
            }
            try (Reader body = new InputStreamReader(response.getContent(), UTF_8)) {
                return parser.apply(body);
            }
        });
    }

    /** Sends a change to an instance group once, and waits for its operation, which may still fail. */
    Outcome change(String permission, InstanceGroup group, Deadline deadline, Callable<Operation> call) {
        try {
            token(describe(permission, group.name()), deadline);
        } catch (BadInputException | ServiceException failure) {
            return Outcome.Refused.before(failure);
        }
        if (deadline.remaining().compareTo(Duration.ZERO) <= 0) {
            return new Outcome.Refused("no time was left to change " + group.name(), true);
        }
        try {
            return new Operations(this, group).await(callWithTimeout(deadline, call), deadline);
        } catch (IOException failure) {
            RuntimeException translated = translate(permission, group.name(), failure);
            String message = String.valueOf(translated.getMessage());
            if (!(failure instanceof GoogleJsonResponseException response)
                    || response.getDetails() == null
                    || response.getStatusCode() >= 500) {
                return new Outcome.Unknown(message);
            }
            return translated instanceof BadInputException
                    ? Outcome.Refused.denied(message)
                    : new Outcome.Refused(message, isRetryable(response));
        }
    }

    private void addAuthHeaders(HttpRequest request) {
        request.setFollowRedirects(false)
                .getHeaders()
                .setAuthorization("Bearer " + currentToken())
                .set("x-goog-user-project", credentials.getQuotaProjectId());
    }

    private String currentToken() {
        return Objects.requireNonNull(credentials.getAccessToken()).getTokenValue();
    }

    /**
     * Runs the call on its own thread: Google's clients have connect and read timeouts, but none for a whole call or a
     * sign-in.
     */
    private static <T> T callWithTimeout(Deadline deadline, Callable<T> call) throws IOException {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = new Thread(task, "google-call");
        thread.setDaemon(true);
        thread.start();
        try {
            return task.get(deadline.timeout(CALL_TIMEOUT).toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException timeout) {
            task.cancel(true);
            throw new IOException("timed out", timeout);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", interrupted);
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof IOException cause ? cause : new IOException(failure.getCause());
        }
    }

    private String describe(String permission, String subject) {
        return permission + " on " + subject + (subject.equals(cluster) ? "" : " of " + cluster) + asAccount();
    }

    private String asAccount() {
        return GoogleSignIn.account(credentials)
                .map(account -> " as " + account)
                .orElse("");
    }

    /** Joins the messages of the causes, since Google's own is often in the innermost. */
    private static String reason(IOException failure) {
        StringBuilder reason = new StringBuilder();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String message = Objects.requireNonNullElse(cause.getMessage(), "").replaceAll("\\s+", " ");
            if (reason.indexOf(message) < 0) {
                reason.append(reason.isEmpty() ? "" : ": ").append(message);
            }
        }
        return reason.toString();
    }

    private RuntimeException translate(String permission, String subject, IOException failure) {
        String call = describe(permission, subject);
        if (!(failure instanceof HttpResponseException response)) {
            return new ServiceException("the call to Google for " + call + " failed: " + failure.getMessage(), failure);
        }
        int status = response.getStatusCode();
        String detail = details(response).map(GoogleJsonError::getMessage).orElse("HTTP " + status);
        if (status == 403 && !isRetryable(response)) {
            return new BadInputException("Google refused " + call + ": " + detail, failure);
        }
        String message = "the call to Google for " + call + " failed: " + detail;
        return status == 401 || status == 404
                ? new BadInputException(message, failure)
                : new ServiceException(message, failure);
    }

    /** Compute Engine throttles with 403 as well as with 429. */
    private static boolean isRetryable(HttpResponseException response) {
        return response.getStatusCode() == 429
                || details(response).map(GoogleJsonError::getErrors).orElse(List.of()).stream()
                        .anyMatch(error -> RETRYABLE_ERRORS.contains(String.valueOf(error.getReason())));
    }

    private static Optional<GoogleJsonError> details(HttpResponseException response) {
        return response instanceof GoogleJsonResponseException json
                ? Optional.ofNullable(json.getDetails())
                : Optional.empty();
    }

    private static boolean isCredentialError(IOException failure) {
        return Stream.iterate((Throwable) failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause -> cause instanceof HttpResponseException response
                        ? response.getStatusCode() < 500 && response.getStatusCode() != 429
                        : cause instanceof BadInputException
                                || (cause instanceof Retryable signIn
                                        && !signIn.isRetryable()
                                        && cause.getCause() == null));
    }
}
