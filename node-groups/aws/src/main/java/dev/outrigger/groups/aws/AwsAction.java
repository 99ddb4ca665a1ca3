package dev.outrigger.groups.aws;

import static dev.outrigger.groups.aws.AwsErrors.code;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** Every AWS call that this module makes, named by its IAM action. Sets timeouts and translates the SDK's errors. */
enum AwsAction {
    DESCRIBE_GROUPS("autoscaling:DescribeAutoScalingGroups"),
    DESCRIBE_ACTIVITIES("autoscaling:DescribeScalingActivities"),
    DESCRIBE_REFRESHES("autoscaling:DescribeInstanceRefreshes"),
    DESCRIBE_LAUNCH_CONFIGURATIONS("autoscaling:DescribeLaunchConfigurations"),
    SET_DESIRED_CAPACITY("autoscaling:SetDesiredCapacity"),
    LAUNCH_INSTANCES("autoscaling:LaunchInstances"),
    SET_INSTANCE_PROTECTION("autoscaling:SetInstanceProtection"),
    TERMINATE_INSTANCE("autoscaling:TerminateInstanceInAutoScalingGroup"),
    DESCRIBE_TEMPLATE_VERSIONS("ec2:DescribeLaunchTemplateVersions"),
    DESCRIBE_INSTANCE_TYPES("ec2:DescribeInstanceTypes"),
    DESCRIBE_INSTANCES("ec2:DescribeInstances"),
    DESCRIBE_STATUS("ec2:DescribeInstanceStatus"),
    DESCRIBE_IMAGES("ec2:DescribeImages"),
    GET_TYPES_FROM_REQUIREMENTS("ec2:GetInstanceTypesFromInstanceRequirements"),
    DESCRIBE_SPOT_PRICES("ec2:DescribeSpotPriceHistory"),
    GET_PRODUCTS("pricing:GetProducts"),
    DESCRIBE_NODEGROUP("eks:DescribeNodegroup"),
    DESCRIBE_CLUSTER("eks:DescribeCluster"),
    DESCRIBE_ACCESS_ENTRY("eks:DescribeAccessEntry"),
    DESCRIBE_OFFERINGS("ec2:DescribeInstanceTypeOfferings"),
    DESCRIBE_SUBNETS("ec2:DescribeSubnets"),
    DESCRIBE_ROUTE_TABLES("ec2:DescribeRouteTables"),
    DESCRIBE_SECURITY_GROUPS("ec2:DescribeSecurityGroups"),
    DESCRIBE_TEMPLATES("ec2:DescribeLaunchTemplates"),
    CREATE_TEMPLATE("ec2:CreateLaunchTemplate"),
    CREATE_FLEET("ec2:CreateFleet"),
    RUN_INSTANCES("ec2:RunInstances"),
    TERMINATE_INSTANCES("ec2:TerminateInstances"),
    GET_PARAMETERS("ssm:GetParameters"),
    GET_INSTANCE_PROFILE("iam:GetInstanceProfile"),
    LIST_ATTACHED_POLICIES("iam:ListAttachedRolePolicies"),
    LIST_INLINE_POLICIES("iam:ListRolePolicies");

    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(25);
    private static final Duration ATTEMPT_TIMEOUT = Duration.ofSeconds(15);
    private static final Set<String> PERMITTED = Set.of("ValidationError", "DryRunOperation");
    private static final Set<String> DENIED = Set.of("AccessDenied", "AccessDeniedException", "UnauthorizedOperation");
    private static final Set<String> BAD_CREDENTIALS = Set.of(
            "AuthFailure",
            "ExpiredToken",
            "ExpiredTokenException",
            "InvalidClientTokenId",
            "InvalidSignatureException",
            "RequestExpired",
            "SignatureDoesNotMatch",
            "UnrecognizedClientException");

    /** Sends one request with the timeouts that it is given. */
    @FunctionalInterface
    interface Request<T> {
        T send(AwsRequestOverrideConfiguration timeouts);
    }

    final String action;

    AwsAction(String action) {
        this.action = action;
    }

    <T> T read(Deadline deadline, Request<T> request) {
        try {
            return request.send(timeouts(deadline));
        } catch (SdkException failure) {
            throw translate(failure);
        }
    }

    /** Returns empty if the resource does not exist, or if the endpoint is an emulator that lacks this call. */
    <T> Optional<T> readIfAvailable(Deadline deadline, Request<T> request) {
        try {
            return Optional.of(request.send(timeouts(deadline)));
        } catch (SdkException failure) {
            if (failure instanceof AwsServiceException error && isUnavailable(error)) {
                return Optional.empty();
            }
            throw translate(failure);
        }
    }

    /**
     * Tests a permission with a dry run, or with a request that is invalid on purpose. IAM authorizes a request before
     * the service validates it, so a {@code ValidationError} proves that the action is allowed.
     */
    void probe(Deadline deadline, Request<?> request) {
        try {
            request.send(timeouts(deadline));
        } catch (SdkException failure) {
            if (!(failure instanceof AwsServiceException error && PERMITTED.contains(code(error)))) {
                throw translate(failure);
            }
        }
    }

    Outcome change(Deadline deadline, Request<?> request) {
        return attempt(deadline, timeouts -> {
            request.send(timeouts);
            return Outcome.ACCEPTED;
        });
    }

    /** Sends a change whose successful response may still report a failure. */
    Outcome attempt(Deadline deadline, Request<Outcome> request) {
        return attempt(deadline, request, outcome -> outcome);
    }

    /**
     * Sends a change that has a result. {@code failed} makes the result of a call that was refused or had no answer. If AWS refuses the signature
     * before the request has expired, then it allows less time than was assumed, or this machine's clock is behind. Nothing has changed, so the request is signed anew.
     */
    <T> T attempt(Deadline deadline, Request<T> request, Function<Outcome, T> failed) {
        Deadline expiry = deadline.expiry().orElse(deadline);
        Iterator<Duration> lifetimes =
                (deadline.expiry().isPresent() ? RequestExpiry.SIGNATURE_LIFETIMES : List.<Duration>of()).iterator();
        while (hasTimeLeft(deadline) && hasTimeLeft(expiry)) {
            boolean backdated = lifetimes.hasNext();
            AwsRequestOverrideConfiguration.Builder overrides = timeouts(deadline).toBuilder();
            if (backdated) {
                overrides.authSchemeProvider(RequestExpiry.signing(this, expiry, lifetimes.next()));
            }
            try {
                return request.send(overrides.build());
            } catch (SdkException failure) {
                if (!(backdated
                        && failure instanceof AwsServiceException error
                        && BAD_CREDENTIALS.contains(code(error)))) {
                    return failed.apply(outcomeOf(failure));
                }
            }
        }
        return failed.apply(new Outcome.Refused("no time was left for " + action, true));
    }

    private static boolean hasTimeLeft(Deadline deadline) {
        return deadline.remaining().compareTo(Duration.ZERO) > 0;
    }

    private Outcome outcomeOf(SdkException failure) {
        RuntimeException translated = translate(failure);
        String message = String.valueOf(translated.getMessage());
        if (translated instanceof BadInputException) {
            return Outcome.Refused.denied(message);
        }
        // EC2 throttles with status 503.
        if (failure instanceof AwsServiceException error
                && (error.statusCode() < 500 || error.isThrottlingException())
                && !code(error).isEmpty()) {
            return new Outcome.Refused(
                    message, error.isThrottlingException() || code(error).equals("ScalingActivityInProgress"));
        }
        return neverConnected(failure) ? new Outcome.Refused(message, true) : new Outcome.Unknown(message);
    }

    private static AwsRequestOverrideConfiguration timeouts(Deadline deadline) {
        return AwsRequestOverrideConfiguration.builder()
                .apiCallTimeout(deadline.timeout(CALL_TIMEOUT))
                .apiCallAttemptTimeout(ATTEMPT_TIMEOUT)
                .build();
    }

    private RuntimeException translate(SdkException failure) {
        String scope = CallScope.of(failure);
        if (!(failure instanceof AwsServiceException error)) {
            return String.valueOf(failure.getMessage()).contains("Unable to load credentials")
                    ? new BadInputException(
                            "cannot sign in to AWS for " + action + scope + ": " + failure.getMessage(), failure)
                    : new ServiceException(action + " failed" + scope + ": " + failure.getMessage(), failure);
        }
        if (DENIED.contains(code(error))) {
            // The SDK assumes a role during the first call, so an STS denial surfaces as a failure of that call.
            String denied = "Sts".equalsIgnoreCase(error.awsErrorDetails().serviceName()) ? "sts:AssumeRole" : action;
            return new BadInputException(
                    "the permission " + denied + " is missing" + scope + ": " + AwsErrors.message(error), failure);
        }
        if (BAD_CREDENTIALS.contains(code(error))) {
            // Omit the cause: its message can quote the signed request, session token included.
            return new BadInputException(
                    "AWS refused the credentials for " + action + scope + ": " + AwsErrors.describe(error));
        }
        return new ServiceException(action + " failed" + scope + ": " + AwsErrors.describe(error), failure);
    }

    /** Real AWS errors always have a code. For a call that they lack, moto returns a bare 500 and LocalStack 501. */
    private static boolean isUnavailable(AwsServiceException error) {
        int status = error.statusCode();
        return status == 404 || status == 501 || (status == 500 && code(error).isEmpty());
    }

    private static boolean neverConnected(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause -> cause instanceof ConnectException || cause instanceof UnknownHostException);
    }
}
