package dev.outrigger.kubernetes;

import static dev.outrigger.kubernetes.Live.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.OtherAutoscaler;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosisTest {
    private static final String RBAC = "/apis/rbac.authorization.k8s.io/v1/";
    private static final String LIVE_LEASE = """
            apiVersion: coordination.k8s.io/v1
            kind: Lease
            metadata: {name: %s, namespace: %s}
            spec: {holderIdentity: a, leaseDurationSeconds: 15, renewTime: '2999-01-01T00:00:00.000000Z'}
            """;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "clusterroles/outrigger-read",
                "clusterroles/outrigger-act",
                "namespaces/kube-system/roles/outrigger-status"
            })
    void namesExactlyThePermissionsOfEachRemovedRule(String role) {
        Live live = Live.on(KubernetesVersion.NEWEST);
        ArrayNode rules = (ArrayNode) live.admin().get(RBAC + role).path("rules");

        for (int index = 0; index < rules.size(); index++) {
            ArrayNode others = rules.deepCopy();
            List<String> granted = permissionsOf(others.remove(index));
            live.admin().patch(RBAC + role, "rules: " + others);

            List<String> named = Poll.until(
                    "doctor names " + granted,
                    () -> live.failedChecks().stream()
                            .map(Check::name)
                            .filter(name -> name.startsWith("Kubernetes permission: "))
                            .map(name -> name.replaceFirst(
                                    "Kubernetes permission: (\\w+ \\w+)[\\w.-]*(/eviction|/status)?.*", "$1$2"))
                            .sorted()
                            .toList(),
                    granted::equals);
            assertThat(named).isNotEmpty();
        }
    }

    @Test
    void anObserverNeedsNoPermissionToAct() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        live.admin().delete(RBAC + "clusterrolebindings/outrigger-act");

        Poll.until(
                "the permissions to act are reported missing",
                () -> live.failedChecks().size() == 6);

        assertThat(live.cluster().diagnose(Settings.DEFAULTS, false, soon()))
                .hasSize(3)
                .allMatch(Check::passed);
    }

    @Test
    void namesAnotherAutoscalerUntilItsLeaseExpires() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        String lease =
                "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: cluster-autoscaler, namespace: %s},"
                        + " spec: {holderIdentity: a, leaseDurationSeconds: 15, renewTime: '%d-01-01T00:00:00.000000Z'}}";
        live.admin().apply(lease.formatted("default", 2020));
        live.admin().apply(lease.formatted("kube-system", 2999));

        assertThat(Poll.until("a check fails", live::failedChecks, failed -> !failed.isEmpty()))
                .extracting(Check::detail)
                .containsExactly("running: Lease kube-system/cluster-autoscaler");
        assertThat(live.cluster().diagnose(Settings.DEFAULTS, false, soon()))
                .as("an observer's trial")
                .allMatch(Check::passed);
    }

    @Test
    void findsKarpenterByItsDeploymentAndItsLeaseInAnyNamespace() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        runKarpenter(live);

        assertThat(Poll.until(
                        "the Deployment and the Lease are found",
                        () -> details(live),
                        found -> found.toString().contains(", ")))
                .containsExactly("running: Deployment default/nodes, Lease default/karpenter-leader-election");
        assertThat(live.cluster().read("", soon()).all(OtherAutoscaler.class))
                .extracting(OtherAutoscaler::name)
                .containsExactly("default/nodes", "default/karpenter-leader-election");
        assertThat(snapshotOf(live).all(OtherAutoscaler.class)).hasSize(2);
    }

    @Test
    void aRoleWithoutKarpentersLeaseStillReadsTheWholeClusterAndFindsTheDeployment() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        ArrayNode rules = (ArrayNode)
                live.admin().get(RBAC + "clusterroles/outrigger-read").path("rules");
        rules.removeIf(rule -> rule.toString().contains("karpenter"));
        live.admin().patch(RBAC + "clusterroles/outrigger-read", "rules: " + rules);
        Poll.until("doctor misses the permission", () -> details(live).contains("not granted"));
        runKarpenter(live);

        Cluster cluster =
                live.readUntil(read -> !read.all(OtherAutoscaler.class).isEmpty());

        assertThat(cluster.gaps()).isEmpty();
        assertThat(cluster.all(OtherAutoscaler.class))
                .extracting(OtherAutoscaler::name)
                .containsExactly("default/nodes");
        assertThat(snapshotOf(live).all(OtherAutoscaler.class)).hasSize(1);
    }

    @Test
    void theLeaseOfGkesControlPlaneFailsNoCheckOnGke() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        live.admin().apply(LIVE_LEASE.formatted("cluster-autoscaler", "kube-system"));
        Poll.until("the Lease shows", () -> !live.failedChecks().isEmpty());

        assertThat(live.cluster().diagnose(Settings.parse(Map.of("provider", "gke")), true, soon()))
                .allMatch(Check::passed);
    }

    private static void runKarpenter(Live live) {
        live.admin().apply(LIVE_LEASE.formatted("karpenter-leader-election", "default"));
        live.admin().apply("""
                apiVersion: apps/v1
                kind: Deployment
                metadata: {name: nodes, namespace: default}
                spec:
                  selector: {matchLabels: {app: nodes}}
                  template:
                    metadata: {labels: {app: nodes}}
                    spec: {containers: [{name: controller, image: 'public.ecr.aws/karpenter/controller:1.8.1'}]}
                """);
    }

    private static List<String> details(Live live) {
        return live.failedChecks().stream().map(Check::detail).toList();
    }

    private static Cluster snapshotOf(Live live) {
        StringWriter text = new StringWriter();
        live.cluster().writeSnapshot(text, soon());
        return Samples.read(text.toString()).cluster();
    }

    private static List<String> permissionsOf(JsonNode rule) {
        return rule.path("verbs")
                .valueStream()
                .flatMap(verb ->
                        rule.path("resources").valueStream().map(resource -> verb.asText() + " " + resource.asText()))
                .sorted()
                .toList();
    }
}
