package dev.outrigger.groups.gke;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.testbed.google.FakeGoogleCloud;
import dev.outrigger.testbed.google.FakeInstanceGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccessTest {
    private final FakeGoogleCloud cloud = new FakeGoogleCloud();
    private final FakeInstanceGroup pool = cloud.addPool("general", 0);
    private final Deadline deadline = Deadline.after(Duration.ofMinutes(2));

    @AfterEach
    void stop() {
        cloud.close();
    }

    @Test
    void exchangesASignedAwsRequestOnceAndActsAsTheServiceAccount() {
        GkeNodeGroups provider = provider(Providers.ALL_POOLS.with(
                ProviderOptions.GOOGLE_SERVICE_ACCOUNT, "outrigger@acme.iam.gserviceaccount.com"));

        provider.list(List.of(), deadline);
        provider.list(List.of(), deadline);

        assertThat(cloud.requests())
                .filteredOn(request -> request.path().endsWith("/token"))
                .singleElement()
                .satisfies(exchange -> assertThat(
                                URLDecoder.decode(exchange.parameters().get("subject_token"), UTF_8))
                        .contains(
                                "sts.eu-west-1.amazonaws.com",
                                "AKIDDUMMY",
                                "dummy-session",
                                FakeGoogleCloud.IDENTITY_PROVIDER)
                        .doesNotContain("dummy-secret"));
        assertThat(cloud.requests().get(1).path())
                .endsWith("/outrigger@acme.iam.gserviceaccount.com:generateAccessToken");
        assertThat(cloud.requests().get(1).body()).contains("userinfo.email");
    }

    @ParameterizedTest
    @CsvSource({"127.0.0.1:6443, PEM", "gke-1a2b-123.europe-west1-b.gke.goog, ''"})
    void returnsTheApiServerUrlTokenAndMatchingCertificateAuthority(String endpoint, String authority) {
        cloud.serveCluster(endpoint, "PEM", "the-token");

        GkeNodeGroups.ApiServer server = provider(Providers.CLUSTER).apiServer(deadline);

        assertThat(List.of(
                        server.url(),
                        server.certificateAuthority(),
                        server.token().get()))
                .containsExactly("https://" + endpoint, authority, "the-token");
    }

    @ParameterizedTest
    @CsvSource({
        "projects/123/locations/global/workloadIdentityPools/from-aws/providers/other, invalid_target",
        "my-provider, googleIdentityProvider: 'my-provider'"
    })
    void aWrongIdentityProviderIsBadInput(String name, String message) {
        Settings settings = Providers.CLUSTER.with(ProviderOptions.GOOGLE_IDENTITY_PROVIDER, name);

        assertThatThrownBy(() -> provider(settings).list(List.of(), deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("dummy-");
    }

    @Test
    void aServerThatNeverRespondsTimesOutAtTheDeadline() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            GkeNodeGroups provider = Providers.of("http://127.0.0.1:" + silent.getLocalPort(), Providers.CLUSTER);

            assertThatThrownBy(() -> provider.list(List.of(), Deadline.after(Duration.ofMillis(300))))
                    .isInstanceOf(ServiceException.class)
                    .hasMessageContaining("timed out");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"container.clusters.get", "compute.instanceGroupManagers.get"})
    void aMissingPermissionIsNamed(String permission) {
        cloud.deny(permission);

        assertThatThrownBy(() -> provider(Providers.CLUSTER).list(List.of(), deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(permission, FakeGoogleCloud.CLUSTER, "Permission denied");
    }

    @Test
    void aRefusedImpersonationNamesTheAccountTheCallAndTheMessageOfGoogle() {
        String account = "outrigger@acme.iam.gserviceaccount.com";
        cloud.fail(":generateAccessToken", 403, "iam.serviceAccounts.getAccessToken denied");

        assertThatThrownBy(() -> provider(Providers.CLUSTER.with(ProviderOptions.GOOGLE_SERVICE_ACCOUNT, account))
                        .list(List.of(), deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(
                        "container.clusters.get on " + FakeGoogleCloud.CLUSTER + " as " + account,
                        "getAccessToken denied");
    }

    @Test
    void aWrongLocationIsNamed() {
        String elsewhere = FakeGoogleCloud.CLUSTER.replace(FakeGoogleCloud.ZONE, "us-east1");

        assertThatThrownBy(() -> provider(Providers.CLUSTER.with(ProviderOptions.CLUSTER_NAME, elsewhere))
                        .list(List.of(), deadline))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("container.clusters.get on " + elsewhere, "was not found");
    }

    @Test
    void anObserverNeedsNoPermissionToAct() {
        cloud.deny("compute.instanceGroupManagers.update");
        cloud.deny("compute.zoneOperations.get");

        assertThat(provider(Providers.ALL_POOLS).diagnoseObserver(deadline))
                .hasSize(7)
                .allMatch(Check::passed);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "container.clusters.get",
                "compute.instanceGroupManagers.get",
                "compute.instanceGroupManagers.update",
                "compute.instanceTemplates.get",
                "compute.machineTypes.get",
                "compute.zoneOperations.get"
            })
    void diagnosisNamesEachMissingPermissionAndChangesNothing(String permission) {
        assertThat(provider(Providers.ALL_POOLS).diagnose(deadline)).hasSize(9).allMatch(Check::passed);
        cloud.deny(permission);

        assertThat(provider(Providers.ALL_POOLS).diagnose(deadline))
                .filteredOn(check -> !check.passed())
                .first()
                .extracting(Check::remedy)
                .isEqualTo("Grant a role with " + permission + " on project acme.");
        assertThat(pool.targetSize()).isZero();
    }

    private GkeNodeGroups provider(Settings settings) {
        return Providers.of(cloud.endpoint(), settings);
    }
}
