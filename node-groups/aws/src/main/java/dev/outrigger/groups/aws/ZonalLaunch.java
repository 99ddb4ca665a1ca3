package dev.outrigger.groups.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outrigger.engine.cloud.Hold;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Outcome;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.LaunchInstancesError;
import software.amazon.awssdk.services.autoscaling.model.LaunchInstancesRequest;
import software.amazon.awssdk.services.autoscaling.model.LaunchInstancesResponse;
import software.amazon.awssdk.services.autoscaling.model.RetryStrategy;

/** One order for instances in a chosen zone of a group, through Auto Scaling's {@code LaunchInstances}. */
final class ZonalLaunch {
    private static final int INSTANCES_PER_CALL = 100;
    private static final String NO_ZONE = "outrigger-doctor";
    private static final Pattern VALID_TOKEN = Pattern.compile("[A-Za-z0-9_/-]{1,64}");

    /** The faults by which AWS says that the call does not work for this group, whatever the zone's capacity. */
    private static final Set<String> UNSUITABLE = Set.of("UnsupportedOperation", "ValidationError");

    // EC2's codes, which a response with the status 200 passes on.
    private static final Pattern IN_DOUBT = Pattern.compile("Internal.*|.*Unavailable|.*Timeout.*");
    private static final Pattern DENIED = Pattern.compile("AccessDenied.*|UnauthorizedOperation|AuthFailure.*");
    private static final Pattern THROTTLED = Pattern.compile("RequestLimitExceeded|Throttling.*");

    private final Clients clients;
    private final String group;
    private final String zone;
    private int launched;

    ZonalLaunch(Clients clients, String group, String zone) {
        this.clients = clients;
        this.group = group;
        this.zone = zone;
    }

    /** Whether the group has zones to choose from, and AWS supports the call for it. */
    static boolean worksFor(AutoScalingGroup group) {
        return group.availabilityZones().size() > 1
                && group.launchConfigurationName() == null
                && group.warmPoolConfiguration() == null
                && !MarketMix.of(group).map(MarketMix::usesBothMarkets).orElse(false)
                && Holds.of(group).stream().noneMatch(Hold::stopsGrowth);
    }

    /** Throws unless IAM allows the call. It names a zone that no group has, so nothing is launched. */
    static void probe(Clients clients, String group, Deadline deadline) {
        LaunchInstancesRequest.Builder request = new ZonalLaunch(clients, group, NO_ZONE)
                .request(1, UUID.randomUUID().toString());
        AwsAction.LAUNCH_INSTANCES.probe(
                deadline,
                timeouts -> clients.reads()
                        .launchInstances(request.overrideConfiguration(timeouts).build()));
    }

    /**
     * A large order takes several calls, and stops at the first that falls short. Their tokens derive from the order's,
     * so that no repeat of it takes the total above {@code count}.
     */
    Outcome run(int count, String token, Deadline deadline) {
        for (int from = 0; from < count && launched == from; from += INSTANCES_PER_CALL) {
            Outcome outcome = call(Math.min(INSTANCES_PER_CALL, count - from), tokenOfCall(token, from), deadline);
            if (outcome instanceof Outcome.Unknown || launched == 0) {
                return outcome;
            }
        }
        return Outcome.ACCEPTED;
    }

    private Outcome call(int count, String token, Deadline deadline) {
        return AwsAction.LAUNCH_INSTANCES.attempt(deadline, timeouts -> {
            try {
                return outcomeOf(clients.changes()
                        .launchInstances(request(count, token)
                                .overrideConfiguration(timeouts)
                                .build()));
            } catch (AwsServiceException error) {
                if (AwsErrors.code(error).equals("IdempotentParameterMismatch")) {
                    // An earlier call had this token, and may have launched instances.
                    return new Outcome.Unknown(failure(AwsErrors.describe(error)));
                }
                if (UNSUITABLE.contains(AwsErrors.code(error))) {
                    return Outcome.Refused.denied(failure(AwsErrors.describe(error)));
                }
                throw error;
            }
        });
    }

    /** With any other retry strategy the group would make up a shortfall later, in a zone of its own choice. */
    private LaunchInstancesRequest.Builder request(int count, String token) {
        return LaunchInstancesRequest.builder()
                .autoScalingGroupName(group)
                .availabilityZones(zone)
                .requestedCapacity(count)
                .clientToken(token)
                .retryStrategy(RetryStrategy.NONE);
    }

    /** Errors can accompany a launch that succeeded with another instance type, so the instances decide. */
    private Outcome outcomeOf(LaunchInstancesResponse response) {
        int instances = response.instances().stream()
                .mapToInt(kind -> kind.instanceIds().size())
                .sum();
        launched += instances;
        if (instances > 0) {
            return Outcome.ACCEPTED;
        }
        List<LaunchInstancesError> errors = response.errors();
        if (errors.isEmpty()) {
            // AWS may respond with only the token while EC2 is still launching.
            return new Outcome.Unknown(failure("the response names neither an instance nor an error"));
        }
        String message = failure(errors.stream()
                .map(error -> error.errorCode() + ": " + AwsErrors.printable(String.valueOf(error.errorMessage())))
                .distinct()
                .limit(3)
                .collect(Collectors.joining("; ")));
        if (hasCode(errors, IN_DOUBT)) {
            return new Outcome.Unknown(message);
        }
        return hasCode(errors, DENIED)
                ? Outcome.Refused.denied(message)
                : new Outcome.Refused(message, hasCode(errors, THROTTLED));
    }

    private static boolean hasCode(List<LaunchInstancesError> errors, Pattern codes) {
        return errors.stream()
                .anyMatch(error ->
                        codes.matcher(String.valueOf(error.errorCode())).matches());
    }

    private String failure(String cause) {
        return AwsAction.LAUNCH_INSTANCES.action + " failed for " + group + " in " + zone + ": " + cause;
    }

    private static String tokenOfCall(String token, int from) {
        return from == 0 && VALID_TOKEN.matcher(token).matches()
                ? token
                : UUID.nameUUIDFromBytes((from + " " + token).getBytes(UTF_8)).toString();
    }
}
