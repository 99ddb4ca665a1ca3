package dev.outrigger.kubernetes;

import static dev.outrigger.kubernetes.Live.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.outrigger.engine.port.Check;
import dev.outrigger.engine.settings.Settings;
import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosisTest {
    private static final String RBAC = "/apis/rbac.authorization.k8s.io/v1/";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "clusterroles/outrigger-read",
                "clusterroles/outrigger-act",
                "namespaces/kube-system/roles/outrigger-status"
            })
    void namesExactlyTheRightsOfEachRuleThatIsTakenAway(String role) {
        Live live = Live.on(KubernetesVersion.NEWEST);
        ArrayNode rules = (ArrayNode) live.admin().get(RBAC + role).path("rules");

        for (int index = 0; index < rules.size(); index++) {
            ArrayNode others = rules.deepCopy();
            List<String> granted = rightsOf(others.remove(index));
            live.admin().patch(RBAC + role, "rules: " + others);

            List<String> named = Poll.until(
                    "doctor names " + granted,
                    () -> live.failedChecks().stream()
                            .map(Check::name)
                            .filter(name -> name.startsWith("Kubernetes right: "))
                            .map(name -> name.replaceFirst("Kubernetes right: (\\w+ \\w+(/eviction)?).*", "$1"))
                            .sorted()
                            .toList(),
                    granted::equals);
            assertThat(named).isNotEmpty();
        }
    }

    @Test
    void anObserverNeedsNoRightToAct() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        live.admin().delete(RBAC + "clusterrolebindings/outrigger-act");

        Poll.until("the rights to act are missed", () -> live.failedChecks().size() == 5);

        assertThat(live.cluster().diagnose(Settings.DEFAULTS, false, soon()))
                .hasSize(3)
                .allMatch(Check::passed);
    }

    @Test
    void namesARivalWhileItsLeaseLasts() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        String lease =
                "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: cluster-autoscaler, namespace: %s},"
                        + " spec: {holderIdentity: a, leaseDurationSeconds: 15, renewTime: '%d-01-01T00:00:00.000000Z'}}";
        live.admin().apply(lease.formatted("default", 2020));
        live.admin().apply(lease.formatted("kube-system", 2999));

        assertThat(Poll.until("a check fails", live::failedChecks, failed -> !failed.isEmpty()))
                .extracting(Check::detail)
                .containsExactly("running: Lease kube-system/cluster-autoscaler");
    }

    private static List<String> rightsOf(JsonNode rule) {
        return rule.path("verbs")
                .valueStream()
                .flatMap(verb ->
                        rule.path("resources").valueStream().map(resource -> verb.asText() + " " + resource.asText()))
                .sorted()
                .toList();
    }
}
