package dev.outrigger.groups.aws;

import java.util.Objects;
import java.util.regex.Pattern;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** The parts of an AWS error that are safe to print. */
public final class AwsErrors {
    /**
     * A signature error goes on to quote the signed request, session token included. EC2's encoded authorization
     * message is long, and differs with each call.
     */
    private static final Pattern UNPRINTABLE =
            Pattern.compile("(?is)(The Canonical String|x-amz-security-token|Encoded authorization failure message).*");

    private AwsErrors() {}

    /** The error's code and AWS's message. */
    public static String describe(AwsServiceException error) {
        return code(error).isEmpty() ? "HTTP " + error.statusCode() : code(error) + ": " + message(error);
    }

    static String code(AwsServiceException error) {
        return Objects.requireNonNullElse(error.awsErrorDetails().errorCode(), "");
    }

    static String message(AwsServiceException error) {
        return printable(Objects.requireNonNullElse(error.awsErrorDetails().errorMessage(), code(error)));
    }

    static String printable(String message) {
        return UNPRINTABLE.matcher(message).replaceFirst("").strip();
    }
}
