package dev.outrigger.acceptance.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.aws.AwsCall;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.AwsReply;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.google.FakeGoogleCloud;
import dev.outrigger.testbed.oci.FakeOci;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sign-ins from the unpacked release, because the SDKs load by name what each kind of credentials needs. */
class SignInTest {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final String PROFILES = "AWS_CONFIG_FILE='"
            + Programs.projectRoot().resolve("acceptance/src/test/resources/aws-profiles.config") + "' ";
    private static final String PLAN =
            " outrigger plan --snapshot \"$RELEASE/examples/cluster.yaml\" --config config.yaml";
    private static final String STATUS = " outrigger status --state dynamodb://state/shop";
    private static final String SERVICE_ACCOUNT = "outrigger@acme.iam.gserviceaccount.com";

    @TempDir
    static Path release;

    @TempDir
    Path home;

    @BeforeAll
    static void unpackAndFillTheAccount() throws IOException {
        Path archive = Programs.projectRoot().resolve("cli/target/outrigger-cli.tar.gz");
        Shell.run(release, Map.of("ARCHIVE", archive.toString()), "tar -xzf \"$ARCHIVE\" --strip-components=1")
                .output();
        AWS.account().createGroup("workers", "m5.large", 0, 20, 0, Map.of());
        AWS.account().createStateTable("state");
    }

    @Test
    void aProfileAssumesItsRoleOnceForAllClients() throws IOException {
        write("config.yaml", "provider: aws\nnodes: 0:20:workers");

        assertThat(run(PROFILES + "AWS_PROFILE=prod" + PLAN).output()).contains("workers");
        assertThat(calls("AssumeRole")).extracting(AwsCall::accessKey).containsExactly("test");
        assertThat(calls("DescribeAutoScalingGroups"))
                .extracting(AwsCall::accessKey)
                .isNotEmpty()
                .doesNotContain("test");
    }

    @Test
    void aWebIdentityIsExchangedForItsRole() throws IOException {
        write("token", "from-the-pipeline");

        run("AWS_REGION=us-east-1 AWS_WEB_IDENTITY_TOKEN_FILE=token AWS_ROLE_ARN=arn:aws:iam::123456789012:role/ci"
                        + STATUS)
                .output();

        assertThat(calls("AssumeRoleWithWebIdentity"))
                .extracting(call -> call.parameters().get("WebIdentityToken"))
                .containsExactly("from-the-pipeline");
        assertThat(calls("GetItem"))
                .singleElement()
                .extracting(AwsCall::accessKey)
                .asString()
                .startsWith("ASIA");
    }

    @Test
    void aRefusedRoleNamesTheAccountRegionActionAndTheMessageOfSts() throws IOException {
        write("config.yaml", "provider: aws\nnodes: 0:20:workers");
        AWS.proxy().always("AssumeRole", (call, forward) -> AwsReply.denied(call));

        Shell plan = run(PROFILES + "AWS_PROFILE=prod" + PLAN);

        assertThat(plan.code()).isEqualTo(2);
        assertThat(plan.err())
                .contains(
                        "autoscaling:DescribeAutoScalingGroups in us-east-1",
                        "profile prod for account 123456789012",
                        "AccessDenied: not authorized");
    }

    @Test
    void anSsoSessionIsRefreshedAndAnExpiredOneSaysHowToSignInAgain() throws IOException, GeneralSecurityException {
        write(".aws/sso/cache/" + digest("SHA-1", "corp") + ".json", """
                {"accessToken": "old", "expiresAt": "2020-01-01T00:00:00Z", "refreshToken": "refresh", "region": "us-east-1",
                 "startUrl": "http://127.0.0.1:1/start",
                 "clientId": "id", "clientSecret": "secret", "registrationExpiresAt": "2999-01-01T00:00:00Z"}""");
        AWS.proxy()
                .always("/token", (call, forward) -> AwsReply.json("{\"accessToken\": \"new\", \"expiresIn\": 3600}"));
        AWS.proxy().always("/federation/credentials", (call, forward) -> AwsReply.json("""
                {"roleCredentials": {"accessKeyId": "sso", "secretAccessKey": "test", "sessionToken": "test",
                 "expiration": 32472144000000}}"""));

        run(PROFILES + "AWS_PROFILE=sso" + STATUS).output();
        assertThat(calls("/token")).hasSize(1);
        assertThat(calls("GetItem")).extracting(AwsCall::accessKey).containsExactly("sso");

        AWS.proxy()
                .always(
                        "/federation/credentials",
                        (call, forward) -> AwsReply.error(
                                call, 401, "UnauthorizedException", "Session token not found or invalid"));
        Shell expired = run(PROFILES + "AWS_PROFILE=sso" + STATUS);
        assertThat(expired.code()).isEqualTo(2);
        assertThat(expired.err())
                .contains(
                        "dynamodb:GetItem",
                        "us-east-1",
                        "123456789012",
                        "Session token not found or invalid",
                        "aws sso login --profile sso");
    }

    @Test
    void theSessionOfAwsLoginIsRefreshed() throws IOException, GeneralSecurityException {
        String session = "arn:aws:iam::123456789012:user/ann";
        write(".aws/config", "[default]\nregion=us-east-1\nlogin_session=" + session);
        write(".aws/login/cache/" + digest("SHA-256", session) + ".json", """
                {"accessToken": {"accessKeyId": "old", "secretAccessKey": "test", "sessionToken": "test",
                                 "accountId": "123456789012", "expiresAt": "2020-01-01T00:00:00Z"},
                 "clientId": "id", "refreshToken": "refresh", "dpopKey": %s}""".formatted(quoted(Keys.newEcKey())));
        AWS.proxy().always("/v1/token", (call, forward) -> AwsReply.json("""
                {"accessToken": {"accessKeyId": "login", "secretAccessKey": "test", "sessionToken": "test"},
                 "tokenType": "aws_sigv4", "expiresIn": 900, "refreshToken": "next"}"""));

        run(STATUS).output();

        assertThat(calls("/v1/token")).hasSize(1);
        assertThat(calls("GetItem")).extracting(AwsCall::accessKey).containsExactly("login");
    }

    @Test
    void aContainersEndpointSuppliesTheKeysAndTheConfigurationTheRegion() throws IOException {
        write("config.yaml", "provider: aws\nawsRegion: us-east-1\nnodes: 0:20:workers");
        AWS.proxy().always("/container", (call, forward) -> AwsReply.json("""
                {"AccessKeyId": "container", "SecretAccessKey": "test", "Token": "test",
                 "Expiration": "2999-01-01T00:00:00Z"}"""));

        assertThat(run("AWS_CONTAINER_CREDENTIALS_FULL_URI=" + AWS.endpoint() + "/container" + PLAN)
                        .output())
                .contains("workers");
        assertThat(calls("DescribeAutoScalingGroups"))
                .extracting(AwsCall::accessKey)
                .containsOnly("container");
    }

    @Test
    void aProfilesProcessSuppliesTheKeysAndTheConfigurationsRegionOutranksTheOthers() throws IOException {
        write("config.yaml", "provider: aws\nawsRegion: eu-west-3\nnodes: 0:20:workers");

        Shell plan = run(PROFILES + "AWS_PROFILE=proc AWS_REGION=us-east-1" + PLAN);

        assertThat((plan.out() + plan.err()).replaceAll("\\s+", " "))
                .contains("named workers in eu-west-3 of account 123456789012");
        assertThat(calls("DescribeAutoScalingGroups"))
                .extracting(AwsCall::accessKey)
                .containsOnly("test");
    }

    /** A key with a passphrase needs all that a plain one does, and a security provider as well. */
    @Test
    void anApiKeyInTheUsersHomeSignsInToOci() throws IOException {
        try (FakeOci oci = new FakeOci()) {
            Path folder = Files.createDirectory(home.resolve(".oci"));
            String endpoint = oci.user(folder).get("OCI_CLI_ENDPOINT");
            write(".oci/key.pem", Keys.encrypted(Files.readString(folder.resolve("key.pem")), "dummy"));
            Files.writeString(folder.resolve("config"), "pass_phrase=dummy", APPEND);

            assertPlansOnOci(oci, Map.of("OCI_CLI_ENDPOINT", endpoint));
        }
    }

    @Test
    void aSessionSignsInToOciUntilItExpires() throws IOException {
        try (FakeOci oci = new FakeOci()) {
            Map<String, String> issued = oci.resourcePrincipal(home);
            Files.copy(Path.of(issued.get("OCI_RESOURCE_PRINCIPAL_RPST")), home.resolve("token"));
            write(".oci/config", """
                    [browser]
                    key_file=~/private.pem
                    security_token_file=~/token
                    tenancy=%s
                    region=%s
                    """.formatted(FakeOci.TENANCY, FakeOci.REGION));
            Map<String, String> variables =
                    Map.of("OCI_CLI_ENDPOINT", issued.get("OCI_CLI_ENDPOINT"), "OCI_CLI_PROFILE", "browser");
            assertPlansOnOci(oci, variables);

            oci.resourcePrincipal(home);
            Shell expired = run(assignments(variables) + PLAN);

            assertThat(expired.code()).isEqualTo(2);
            assertThat(expired.err()).contains("401", FakeOci.REGION, FakeOci.TENANCY, "oci session authenticate");
        }
    }

    @Test
    void aResourcePrincipalSignsInToOci() throws IOException {
        try (FakeOci oci = new FakeOci()) {
            Map<String, String> variables = new HashMap<>(oci.resourcePrincipal(home));
            variables.put("OCI_CLI_AUTH", "resource_principal");

            assertPlansOnOci(oci, variables);
        }
    }

    @Test
    void theFileOfGcloudsApplicationDefaultLoginSignsInToGoogle() throws IOException {
        try (FakeGoogleCloud google = new FakeGoogleCloud()) {
            String pool = google.addPool("general", 0).name();
            write(".config/gcloud/application_default_credentials.json", """
                    {"type": "authorized_user", "client_id": "1", "client_secret": "test", "refresh_token": "of-the-user",
                     "quota_project_id": "acme", "universe_domain": "googleapis.com", "account": ""}""");

            assertThat(planOnGke(google, "").output()).contains(pool);
            assertThat(google.requests()).anyMatch(request -> request.body().contains("refresh_token=of-the-user"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "service_account, assertion=",
        "impersonated_service_account, userinfo.email",
        "external_account, subject_token=from-the-pipeline"
    })
    void applicationDefaultCredentialsSignInToGoogle(String type, String sent)
            throws IOException, GeneralSecurityException {
        try (FakeGoogleCloud google = new FakeGoogleCloud()) {
            String pool = google.addPool("general", 0).name();
            write("token", "from-the-pipeline");
            write("google.json", "{\"type\": \"%s\", %s}".formatted(type, fieldsOf(type, google.endpoint())));

            assertThat(planOnGke(google, "google.json").output()).contains(pool);
            assertThat(google.requests()).anyMatch(request -> request.body().contains(sent));
        }
    }

    @Test
    void unusableGoogleCredentialsGiveTheReasonOfTheLibrary() throws IOException {
        try (FakeGoogleCloud google = new FakeGoogleCloud()) {
            write("google.json", "{\"type\": \"authorized_user\", \"client_secret\": \"hunter2\"}");

            Shell plan = planOnGke(google, "google.json");

            assertThat(plan.code()).isEqualTo(2);
            assertThat(plan.err()).contains("refresh_token").doesNotContain("hunter2");
        }
    }

    private static String fieldsOf(String type, String endpoint) throws IOException, GeneralSecurityException {
        return switch (type) {
            case "service_account" -> """
                    "client_id": "1", "client_email": "%s", "private_key_id": "1", "token_uri": "%s/token",
                    "private_key": %s
                    """.formatted(SERVICE_ACCOUNT, endpoint, quoted(Keys.newRsaKey()));
            case "impersonated_service_account" -> """
                    "service_account_impersonation_url": "%s/v1/projects/-/serviceAccounts/%s:generateAccessToken",
                    "source_credentials": {"type": "authorized_user", "client_id": "1", "client_secret": "test", "refresh_token": "test"}
                    """.formatted(endpoint, SERVICE_ACCOUNT);
            default -> """
                    "audience": "//iam.googleapis.com/%s", "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
                    "token_url": "https://sts.googleapis.com/v1/token", "credential_source": {"file": "token"}
                    """.formatted(FakeGoogleCloud.IDENTITY_PROVIDER);
        };
    }

    /** The fake checks each request's signature. */
    private void assertPlansOnOci(FakeOci oci, Map<String, String> variables) throws IOException {
        String pool = oci.tenancy().addPool("general").id();
        write("config.yaml", "provider: oci\nnodes: 0:3:" + pool);

        assertThat(Json.parse(run(assignments(variables) + PLAN + " --output json")
                                .output())
                        .path("nodeGroups")
                        .findValuesAsText("name"))
                .containsExactly(pool);
    }

    private Shell planOnGke(FakeGoogleCloud google, String credentials) throws IOException {
        write("config.yaml", "provider: gke\nclusterName: " + FakeGoogleCloud.CLUSTER);
        return run("OUTRIGGER_GOOGLE_ENDPOINT_URL=" + google.endpoint() + " GOOGLE_APPLICATION_CREDENTIALS="
                + credentials + PLAN + " --output json");
    }

    /** Runs with none of the developer's cloud variables or files. A call to a real cloud would end at the emulator, as its proxy. */
    private Shell run(String command) throws IOException {
        URI emulator = AWS.endpoint();
        Map<String, String> environment = new HashMap<>();
        environment.put("HOME", home.toString());
        environment.put("RELEASE", release.toString());
        environment.put("PATH", release.resolve("bin") + ":" + System.getenv("PATH"));
        environment.put(
                "JAVA_OPTS",
                "-Duser.home=" + home + " -Dhttps.proxyHost=" + emulator.getHost() + " -Dhttps.proxyPort="
                        + emulator.getPort());
        return Shell.run(
                home,
                environment,
                "unset ${!AWS_*} ${!OCI_*} ${!GOOGLE_*} ${!CLOUDSDK_*}; NO_GCE_CHECK=true AWS_EC2_METADATA_DISABLED=true AWS_ENDPOINT_URL="
                        + emulator + " " + command);
    }

    private void write(String name, String text) throws IOException {
        Path file = home.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private static List<AwsCall> calls(String action) {
        return AWS.proxy().calls().stream()
                .filter(call -> call.action().equals(action))
                .toList();
    }

    private static String digest(String algorithm, String text) throws GeneralSecurityException {
        return HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(text.getBytes(UTF_8)));
    }

    private static String quoted(String text) {
        return TextNode.valueOf(text).toString();
    }

    private static String assignments(Map<String, String> variables) {
        return variables.entrySet().stream()
                .map(variable -> variable.getKey() + "='" + variable.getValue() + "'")
                .collect(Collectors.joining(" "));
    }
}
