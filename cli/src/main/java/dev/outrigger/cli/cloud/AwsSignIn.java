package dev.outrigger.cli.cloud;

import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.groups.aws.AwsErrors;
import dev.outrigger.groups.aws.AwsNodeGroups;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;

/** The user's AWS identity. The clients that share it sign in once, at the first call. */
public final class AwsSignIn implements AwsCredentialsProvider {
    private static final Pattern JSON_ERROR = Pattern.compile("Json\\w+Exception");
    private static final Duration ASSUME_ROLE_TIMEOUT = Duration.ofSeconds(15);
    private static final Duration ACCOUNT_TIMEOUT = Duration.ofSeconds(3);

    private final AwsCredentialSource source;
    private final @Nullable Region region;
    private @Nullable AwsCredentialsProvider provider;
    private @Nullable String account;
    private boolean askedForAccount;

    AwsSignIn(AwsCredentialSource source) {
        this(source, null);
    }

    /** With no region, the SDK finds one. */
    private AwsSignIn(AwsCredentialSource source, @Nullable Region region) {
        this.source = source;
        this.region = region;
        this.account = source.account().orElse(null);
    }

    public static AwsSignIn fromEnvironment() {
        return new AwsSignIn(AwsCredentialSource.first());
    }

    /** The same identity, with clients in the configuration's region if it names one. */
    public static AwsSignIn inRegionOf(Settings settings) {
        String region = settings.get(ProviderOptions.AWS_REGION);
        return new AwsSignIn(AwsCredentialSource.first(), region.isEmpty() ? null : Region.of(region));
    }

    /** Signs in as this identity, and then assumes the role. */
    AwsSignIn assuming(String role) {
        return new AwsSignIn(new AwsCredentialSource(
                "role " + role,
                AwsCredentialSource.accountOf(role),
                "",
                () -> StsAssumeRoleCredentialsProvider.builder()
                        .stsClient(sts(ASSUME_ROLE_TIMEOUT))
                        .refreshRequest(request -> request.roleArn(role).roleSessionName("outrigger"))
                        .build()));
    }

    /** Where the credentials come from, such as {@code profile prod}. */
    String name() {
        return source.name();
    }

    public void applyTo(AwsClientBuilder<?, ?> client) {
        client.credentialsProvider(this);
        if (region != null) {
            client.region(region);
        }
    }

    public AwsNodeGroups nodeGroups(Settings settings) {
        return AwsNodeGroups.create(settings, this::applyTo, this::account);
    }

    /** Fails in the words of the SDK's chain, by which the adapters recognize a failed sign-in. */
    @Override
    public synchronized AwsCredentials resolveCredentials() {
        try {
            if (provider == null) {
                provider = source.provider().get();
            }
            AwsCredentials credentials = provider.resolveCredentials();
            credentials.accountId().ifPresent(id -> account = id);
            return credentials;
        } catch (RuntimeException failure) {
            throw SdkClientException.create("Unable to load credentials from " + source.name()
                    + source.account().map(id -> " for account " + id).orElse("") + ": " + reason(failure)
                    + (source.remedy().isEmpty() ? "" : ". " + source.remedy()));
        }
    }

    /** The account, for error messages. An access key does not name it, so STS is asked, once. */
    public synchronized Optional<String> account() {
        if (account == null && !askedForAccount) {
            askedForAccount = true;
            try (StsClient sts = sts(ACCOUNT_TIMEOUT)) {
                account = sts.getCallerIdentity().account();
            } catch (SdkException unknown) {
                // The message that asked for the account is still worth printing without it.
            }
        }
        return Optional.ofNullable(account);
    }

    private StsClient sts(Duration timeout) {
        return StsClient.builder()
                .applyMutation(this::applyTo)
                .overrideConfiguration(limits -> limits.apiCallTimeout(timeout))
                .build();
    }

    /** Joins the messages of the causes, since the outermost often says only that a refresh failed. */
    private static String reason(Throwable failure) {
        List<String> messages = new ArrayList<>();
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof AwsServiceException error) {
                messages.add(error.awsErrorDetails().serviceName() + " returned " + AwsErrors.describe(error));
                break;
            }
            // A JSON parser's message quotes its input, which here holds secrets.
            if (JSON_ERROR.matcher(cause.toString()).find()) {
                messages.add("the credentials are not valid JSON");
                break;
            }
            String message = cause.getMessage() == null ? cause.toString() : cause.getMessage();
            if (messages.stream().noneMatch(earlier -> earlier.contains(message.replaceFirst("\\.$", "")))) {
                messages.add(message);
            }
        }
        return String.join(
                ": ",
                messages.stream()
                        .map(message -> message.strip().replaceAll("\\s+", " ").replaceFirst("\\.$", ""))
                        .toList());
    }
}
