package dev.outrigger.groups.aws;

import dev.outrigger.engine.ports.Deadline;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import software.amazon.awssdk.http.auth.spi.scheme.AuthSchemeOption;
import software.amazon.awssdk.http.auth.spi.scheme.AuthSchemeProvider;
import software.amazon.awssdk.http.auth.spi.signer.HttpSigner;
import software.amazon.awssdk.services.autoscaling.auth.scheme.AutoScalingAuthSchemeProvider;
import software.amazon.awssdk.services.ec2.auth.scheme.Ec2AuthSchemeProvider;

/**
 * Makes AWS refuse a request that arrives after its expiry. AWS has no parameter for that, but it refuses a signature that is too old. So the
 * request is signed with an earlier time.
 */
final class RequestExpiry {
    /** How old a signature may be. Auto Scaling and EC2 document 15 minutes, and AWS's general reference five. */
    static final List<Duration> SIGNATURE_LIFETIMES = List.of(Duration.ofMinutes(15), Duration.ofMinutes(5));

    private RequestExpiry() {}

    /** The signature's time is fixed here, so a freeze before the SDK signs does not put off the expiry. */
    static AuthSchemeProvider signing(AwsAction action, Deadline expiry, Duration signatureLifetime) {
        Instant signed = Instant.now().plus(expiry.remaining()).minus(signatureLifetime);
        if (action.action.startsWith("ec2:")) {
            return (Ec2AuthSchemeProvider)
                    call -> at(signed, Ec2AuthSchemeProvider.defaultProvider().resolveAuthScheme(call));
        }
        return (AutoScalingAuthSchemeProvider) call ->
                at(signed, AutoScalingAuthSchemeProvider.defaultProvider().resolveAuthScheme(call));
    }

    private static List<AuthSchemeOption> at(Instant time, List<AuthSchemeOption> options) {
        return options.stream()
                .map(option -> option.toBuilder()
                        .putSignerProperty(HttpSigner.SIGNING_CLOCK, Clock.fixed(time, ZoneOffset.UTC))
                        .build())
                .toList();
    }
}
