package dev.outrigger.testbed.aws;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Emulated AWS for a test class: {@code @RegisterExtension static final AwsEmulator AWS = new AwsEmulator();}. Each class
 * starts with an empty account, and each test with a {@link #proxy()} that has no rules and has seen no calls.
 */
public final class AwsEmulator implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    public static final String REGION = "us-east-1";
    /** Serves as both the access key and its secret. */
    public static final String KEY = "test";

    private @Nullable AwsProxy proxy;
    private @Nullable AwsAccount account;
    private @Nullable URI direct;

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        Moto moto = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Moto.class, unused -> Moto.start(), Moto.class);
        account = new AwsAccount(moto.endpoint());
        account.send(HttpRequest.newBuilder(moto.endpoint().resolve("/moto-api/reset")), "");
        direct = moto.endpoint();
        proxy = new AwsProxy(moto.endpoint());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        proxy().reset();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (proxy != null) {
            proxy.close();
        }
    }

    public URI endpoint() {
        return proxy().endpoint();
    }

    /** The environment variables that point a child process's SDK at the emulator. */
    public Map<String, String> environment() {
        return Map.of(
                "AWS_ENDPOINT_URL", endpoint().toString(),
                "AWS_REGION", REGION,
                "AWS_ACCESS_KEY_ID", KEY,
                "AWS_SECRET_ACCESS_KEY", KEY,
                "AWS_EC2_METADATA_DISABLED", "true");
    }

    /** Makes an Auto Scaling group belong to an active EKS managed node group, until the test ends. */
    public void manageByEks(String group, String cluster) {
        account().tagGroup(group, "eks:cluster-name", cluster);
        account().tagGroup(group, "eks:nodegroup-name", "workers");
        proxy().always("DescribeNodegroup", (call, forward) -> AwsReply.json("""
                {"nodegroup": {"nodegroupName": "workers", "status": "ACTIVE", "amiType": "AL2023_x86_64_STANDARD"}}"""));
    }

    /** The emulator itself, for a client that sends binary bodies or needs headers that the proxy drops. */
    public URI directEndpoint() {
        return Objects.requireNonNull(direct, "register the emulator as a static extension");
    }

    public AwsProxy proxy() {
        return Objects.requireNonNull(proxy, "register the emulator as a static extension");
    }

    public AwsAccount account() {
        return Objects.requireNonNull(account, "register the emulator as a static extension");
    }
}
