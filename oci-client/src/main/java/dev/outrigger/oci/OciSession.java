package dev.outrigger.oci;

import com.oracle.bmc.ClientConfiguration;
import com.oracle.bmc.Region;
import com.oracle.bmc.auth.ResourcePrincipalAuthenticationDetailsProvider;
import com.oracle.bmc.common.ClientBuilderBase;
import com.oracle.bmc.http.client.jersey3.ApacheClientProperties;
import com.oracle.bmc.http.signing.DefaultRequestSigner;
import com.oracle.bmc.model.BmcException;
import com.oracle.bmc.retrier.RetryConfiguration;
import com.oracle.bmc.util.CircuitBreakerUtils;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.apache.http.impl.NoConnectionReuseStrategy;
import org.jspecify.annotations.Nullable;

/** Makes OCI calls as one identity. Every call finishes within its deadline, and a change is never sent twice. */
public final class OciSession {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration INITIAL_BACKOFF = Duration.ofMillis(200);
    private static final Duration SIGNATURE_LIFETIME = Duration.ofMinutes(5);
    private static final int ATTEMPTS = 4;
    private static final int THROTTLED = 429;

    /**
     * Calls run on this pool so that the caller can stop waiting: the SDK has timeouts per client, but not per call.
     */
    private static final ExecutorService CALLS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "oci-call");
        thread.setDaemon(true);
        return thread;
    });

    private final Credentials credentials;
    private final @Nullable String endpoint;

    private OciSession(Credentials credentials, Map<String, String> environment) {
        this.credentials = credentials;
        this.endpoint = environment.get("OCI_CLI_ENDPOINT");
    }

    /** Signs in as the function's resource principal, from the variables that OCI Functions sets. */
    public static OciSession ofResourcePrincipal(Map<String, String> environment) {
        return new OciSession(Credentials.ofResourcePrincipal(environment), environment);
    }

    /** Signs in as the {@code oci} command would, from {@code ~/.oci/config} and the {@code OCI_CLI_} variables. */
    public static OciSession ofConfigFile(Map<String, String> environment) {
        return "resource_principal".equals(environment.get("OCI_CLI_AUTH"))
                ? ofResourcePrincipal(environment)
                : new OciSession(UserProfile.credentials(environment), environment);
    }

    /** The region, and the tenancy if it is known, for messages. */
    public String regionAndTenancy() {
        return region().getRegionId() + (credentials.tenancy() == null ? "" : " of tenancy " + credentials.tenancy());
    }

    public Region region() {
        return credentials.region();
    }

    /** The address that {@code OCI_CLI_ENDPOINT} puts in place of every service's. */
    public Optional<String> endpointOverride() {
        return Optional.ofNullable(endpoint);
    }

    /** The headers that would authenticate a GET of {@code uri}. Nothing is sent. */
    public Map<String, String> signGet(URI uri) {
        // The signature is reused for minutes, so the session token in it must not expire before then.
        if (credentials.signer() instanceof ResourcePrincipalAuthenticationDetailsProvider principal) {
            principal.refreshIfExpiringWithin(SIGNATURE_LIFETIME);
        }
        return DefaultRequestSigner.createRequestSigner(credentials.signer()).signRequest(uri, "GET", Map.of(), null);
    }

    /** Builds a client for the service's endpoint in this region, with the SDK's retries off. */
    public <C> C client(ClientBuilderBase<?, C> builder) {
        builder.configuration(ClientConfiguration.builder()
                .connectionTimeoutMillis((int) CONNECT_TIMEOUT.toMillis())
                .readTimeoutMillis((int) CALL_TIMEOUT.toMillis())
                .retryConfiguration(RetryConfiguration.NO_RETRY_CONFIGURATION)
                .circuitBreakerConfiguration(CircuitBreakerUtils.getNoCircuitBreakerConfiguration())
                .build());
        // Do not reuse connections: one that died while the function was frozen would make the next change's outcome
        // unknown.
        builder.additionalClientConfigurator(
                http -> http.property(ApacheClientProperties.REUSE_STRATEGY, NoConnectionReuseStrategy.INSTANCE));
        if (endpoint != null) {
            builder.endpoint(endpoint);
        }
        return builder.build(credentials.signer());
    }

    /** Sends a read. Retries after throttling, a server error or a broken connection. */
    public <T> T read(Call call, Deadline deadline, Supplier<T> request) {
        return withRetries(call, deadline, request, status -> status == THROTTLED || !isClientError(status));
    }

    /** Sends a write. Retries only after throttling, which is certain to have changed nothing. */
    public <T> T write(Call call, Deadline deadline, Supplier<T> request) {
        return withRetries(call, deadline, request, status -> status == THROTTLED);
    }

    /** Sends a change once, and classifies the result. */
    public Outcome change(Call call, Deadline deadline, Supplier<?> request) {
        if (hasPassed(deadline)) {
            return new Outcome.Refused("no time was left to " + call.action(), true);
        }
        try {
            send(deadline, request);
            return Outcome.ACCEPTED;
        } catch (BmcException e) {
            int status = e.getStatusCode();
            if (isDenial(status)) {
                return Outcome.Refused.denied(describe(call, e));
            }
            return isClientError(status)
                    ? new Outcome.Refused(describe(call, e), status == 409 || status == 412 || status == THROTTLED)
                    : new Outcome.Unknown(describe(call, e));
        }
    }

    /** Whether {@link #read} or {@link #write} threw {@code failure} because OCI returned {@code status}. */
    public static boolean failedWithStatus(RuntimeException failure, int status) {
        return failure.getCause() instanceof BmcException error && error.getStatusCode() == status;
    }

    /** Runs one check of {@code doctor}. The probe returns a detail message, or throws as {@link #read} does. */
    public static Check check(String name, Supplier<String> probe) {
        try {
            return Check.passed(name, probe.get());
        } catch (BadInputException e) {
            return Check.failed(
                    name,
                    String.valueOf(e.getMessage()),
                    "Fix the setting or add the policy statement. A new policy can take 15 minutes to apply.");
        } catch (ServiceException e) {
            return Check.failed(
                    name,
                    String.valueOf(e.getMessage()),
                    "Check the path to OCI's services: a private subnet needs a service gateway or a NAT gateway, and"
                            + " egress on port 443.");
        }
    }

    private <T> T withRetries(Call call, Deadline deadline, Supplier<T> request, IntPredicate isRetryable) {
        for (int attempt = 1; ; attempt++) {
            if (hasPassed(deadline)) {
                throw new ServiceException("no time was left to " + call.action());
            }
            try {
                return send(deadline, request);
            } catch (BmcException e) {
                int status = e.getStatusCode();
                Duration backoff = INITIAL_BACKOFF.multipliedBy(1L << (attempt - 1));
                if (attempt == ATTEMPTS || !isRetryable.test(status) || hasPassed(deadline.less(backoff))) {
                    throw isDenial(status)
                            ? new BadInputException(describe(call, e), e)
                            : new ServiceException(describe(call, e), e);
                }
                LockSupport.parkNanos(backoff.toNanos());
            }
        }
    }

    private static <T> T send(Deadline deadline, Supplier<T> request) {
        Future<T> result = CALLS.submit(request::get);
        try {
            return result.get(deadline.timeout(CALL_TIMEOUT).toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof BmcException failure
                    ? failure
                    : new BmcException(false, "the call failed", e.getCause(), null);
        } catch (TimeoutException e) {
            throw new BmcException(true, "timed out", null, null);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BmcException(false, "interrupted", null, null);
        } finally {
            result.cancel(true);
        }
    }

    private String describe(Call call, BmcException failure) {
        String prefix = "could not " + call.action() + ": ";
        if (failure.getStatusCode() < 0) {
            Throwable root = failure;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            return prefix
                    + (root instanceof BmcException sdkFailure ? sdkFailure.getUnmodifiedMessage() : root.toString());
        }
        String message = "%sOCI returned %d %s (%s) in %s"
                .formatted(
                        prefix,
                        failure.getStatusCode(),
                        failure.getServiceCode(),
                        failure.getUnmodifiedMessage(),
                        regionAndTenancy());
        return switch (failure.getStatusCode()) {
            case 401 ->
                message + "; " + credentials.kind().remedy + ". The local clock must be right within five minutes";
            case 403, 404 ->
                message + ". Either it is not in that region, or this policy is missing: "
                        + call.policyFor(credentials.kind().subject);
            default -> message;
        };
    }

    /** OCI returns 404 for a missing permission as well as for a missing resource. */
    private static boolean isDenial(int status) {
        return status == 401 || status == 403 || status == 404;
    }

    private static boolean isClientError(int status) {
        return status >= 400 && status < 500 && status != 408;
    }

    private static boolean hasPassed(Deadline deadline) {
        return deadline.remaining().compareTo(Duration.ZERO) <= 0;
    }
}
