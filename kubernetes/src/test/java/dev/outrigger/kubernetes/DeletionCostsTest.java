package dev.outrigger.kubernetes;

import static dev.outrigger.engine.model.Annotations.DELETION_COST;
import static dev.outrigger.engine.model.Annotations.OUR_DELETION_COST;
import static dev.outrigger.kubernetes.Live.soon;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.kubernetes.access.Reply;
import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DeletionCostsTest {
    private static final String PODS = "/api/v1/namespaces/default/pods/";

    /** The annotations when the scan reads the pod, when Outrigger writes, and afterwards. */
    private record Case(String name, String seen, String meanwhile, Integer cost, String expected) {}

    private static final List<Case> CASES = List.of(
            new Case("first-annotation", "", "", -5, "cost: '-5', copy: '-5'"),
            new Case("beside-others", "team: a", "", -5, "team: a, cost: '-5', copy: '-5'"),
            new Case("annotated-meanwhile", "", "team: a", -5, "team: a, cost: '-5', copy: '-5'"),
            new Case("changed", "cost: '-5', copy: '-5'", "", -9, "cost: '-9', copy: '-9'"),
            new Case("removed", "team: a, cost: '-5', copy: '-5'", "", null, "team: a"),
            new Case("nothing-to-remove", "team: a", "", null, "team: a"),
            new Case("theirs", "cost: '7'", "", -5, "cost: '7'"),
            new Case("theirs-of-zero", "cost: '0'", "", null, "cost: '0'"),
            new Case("theirs-meanwhile", "", "cost: '7'", -5, "cost: '7'"),
            new Case("theirs-meanwhile-beside-others", "team: a", "cost: '7'", -5, "team: a, cost: '7'"),
            new Case("overwritten", "cost: '7', copy: '-5'", "", -9, "cost: '7'"),
            new Case("overwritten-before-a-change", "cost: '-5', copy: '-5'", "cost: '7'", -9, "cost: '7'"),
            new Case("overwritten-before-removal", "cost: '-5', copy: '-5'", "cost: '7'", null, "cost: '7'"),
            new Case("taken-over", "cost: '-5', copy: '-5'", "copy: null", null, "cost: '-5'"),
            new Case("only-the-copy-is-left", "copy: '-5'", "", null, ""),
            new Case("ours-after-a-stale-read", "", "cost: '-5', copy: '-5'", -9, "cost: '-9', copy: '-9'"),
            new Case("removed-after-a-stale-read", "", "cost: '-5', copy: '-5'", null, ""));

    @ParameterizedTest
    @EnumSource
    void changesOnlyItsOwnCost(KubernetesVersion version) throws IOException {
        Live live = steering(version);
        for (Case test : CASES) {
            Pod seen = create(live, test.name(), test.seen());
            live.admin().patch(PODS + test.name(), "metadata: {annotations: " + mapping(test.meanwhile()) + "}");

            assertThat(live.cluster().setDeletionCost(seen, test.cost(), soon()))
                    .as(test.name())
                    .isEqualTo(Outcome.ACCEPTED);
            assertThat(annotations(live, test.name())).as(test.name()).isEqualTo(Json.parse(mapping(test.expected())));
        }
    }

    @ParameterizedTest
    @EnumSource
    void leavesANewPodOfTheSameNameAndAcceptsOneThatIsGone(KubernetesVersion version) throws IOException {
        Live live = steering(version);
        for (String annotations : List.of("", "team: a", "cost: '-5', copy: '-5'")) {
            Pod old = create(live, "db-0", annotations);
            live.admin().delete(PODS + "db-0");
            assertThat(live.cluster().setDeletionCost(old, -9, soon())).isEqualTo(Outcome.ACCEPTED);

            create(live, "db-0", annotations);
            assertThat(live.cluster().setDeletionCost(old, -9, soon())).isEqualTo(Outcome.ACCEPTED);
            assertThat(annotations(live, "db-0")).isEqualTo(Json.parse(mapping(annotations)));
            live.admin().delete(PODS + "db-0");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPodThatIsAsTheScanSawItIsNotReadAgain(KubernetesVersion version) throws IOException {
        Live live = steering(version);
        List<Pod> pods = List.of(
                create(live, "bare", ""),
                create(live, "other", "team: a"),
                create(live, "ours", "cost: '1', copy: '1'"));
        live.admin().delete("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/outrigger-read");
        Permission list = new Permission("list", "", "pods", "", "");
        Poll.until("pods cannot be read", () -> !list.isGranted(live.connection(), soon()));

        assertThat(pods)
                .map(pod -> live.cluster().setDeletionCost(pod, -5, soon()))
                .containsOnly(Outcome.ACCEPTED);
    }

    @Test
    void withoutThePermissionTheCallIsDeniedAndDoctorSaysSoAndPasses() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        Poll.until(
                "no earlier test's permission is left", () -> steerCheck(live).startsWith("not granted"));

        assertThat(live.cluster().setDeletionCost(create(live, "web", ""), -5, soon()))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        refused -> assertThat(refused).isEqualTo(Outcome.Refused.denied(refused.message())))
                .extracting(Outcome::message)
                .asString()
                .contains("cannot patch", "infra/rbac-steer.yaml");
        assertThat(steerCheck(live)).contains("infra/rbac-steer.yaml");
        assertThat(live.failedChecks()).isEmpty();
    }

    @Test
    void thePolicyLetsOutriggerChangeNothingElseAndBindsNobodyElse() throws IOException {
        Live live = steering(KubernetesVersion.NEWEST);
        create(live, "web", "team: a");

        for (String change : List.of(
                "spec: {containers: [{name: main, image: another}]}",
                "metadata: {labels: {app: another}}",
                "metadata: {annotations: {team: b}}",
                "metadata: {annotations: {team: null}}",
                "metadata: {annotations: {owner: c}}",
                "metadata: {finalizers: [example.com/keep]}",
                "metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: other, uid: other}]}")) {
            assertThat(dryRun(live, "web", change).message())
                    .as(change)
                    .contains("may change only a pod's deletion cost", "403");
            live.admin().patch(PODS + "web?dryRun=All", change);
        }
    }

    @Test
    void aWatchAListAndASnapshotShowTheCostOutsideTheShape() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        create(live, "a", "");
        create(live, "b", "cost: '7'");
        create(live, "c", "");
        KubernetesCluster watching = new KubernetesCluster(live.connection(), step -> {}, 0);
        Poll.until("the pods show", () -> watching.read("", soon()).pods().size() == 3);
        live.admin().patch(PODS + "c", "metadata: {annotations: " + mapping("cost: '-5', copy: '-5'") + "}");

        List<Pod> watched = Poll.until(
                "the change shows",
                () -> watching.read("", soon()).pods(),
                pods -> pods.get(2).deletionCost() != null);
        StringWriter snapshot = new StringWriter();
        live.cluster().writeSnapshot(snapshot, soon());

        assertThat(watched)
                .extracting(Pod::deletionCost)
                .containsExactly(null, new DeletionCost(7, false), new DeletionCost(-5, true));
        assertThat(watched)
                .allSatisfy(
                        pod -> assertThat(pod.shape()).isSameAs(watched.get(0).shape()));
        assertThat(live.cluster().podsOn("n1", soon())).isEqualTo(watched);
        assertThat(Samples.read(snapshot.toString()).cluster().pods()).isEqualTo(watched);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            cost: '100'                  | 100         | false
            cost: 100                    | 100         | false
            cost: '-2147483648'          | -2147483648 | false
            cost: '2147483648'           | 0           | false
            cost: '+10'                  | 0           | false
            cost: '008'                  | 0           | false
            cost: '-008'                 | -8          | false
            cost: '1.5'                  | 0           | false
            cost: ' 1'                   | 0           | false
            cost: ''                     | 0           | false
            cost: '-5', copy: '-5'       | -5          | true
            copy: '-5', cost: '-05'      | -5          | false
            copy: '-5'                   | 0           | true
            """)
    void readsTheValueThatTheReplicaSetControllerReads(String annotations, int value, boolean ours) {
        Pod pod = Samples.read("{kind: Pod, metadata: {name: p, annotations: " + mapping(annotations)
                        + "}, spec: {containers: [{name: main}]}}")
                .cluster()
                .pods()
                .get(0);

        assertThat(pod.deletionCost()).isEqualTo(new DeletionCost(value, ours));
        assertThat(pod.shape().annotations().asMap()).isEmpty();
    }

    /** Applies the shipped manifest, or as much of it as the version knows. */
    private static Live steering(KubernetesVersion version) throws IOException {
        Live live = Live.on(version);
        boolean hasPolicies = version == KubernetesVersion.NEWEST;
        for (JsonNode object : Json.documents(Files.readString(Live.RBAC.resolveSibling("rbac-steer.yaml")))) {
            if (hasPolicies || object.path("kind").asText().startsWith("ClusterRole")) {
                live.admin().create(object);
            }
        }
        Poll.until("doctor finds the permission", () -> steerCheck(live).startsWith("granted"));
        if (hasPolicies) {
            create(live, "probe", "");
            Poll.until(
                    "the policy is in force",
                    () -> dryRun(live, "probe", "metadata: {labels: {a: b}}").status() == 403);
        }
        return live;
    }

    private static String steerCheck(Live live) {
        return live.cluster().diagnose(soon()).stream()
                .filter(check -> check.name().contains("steer"))
                .map(Check::detail)
                .findFirst()
                .orElseThrow();
    }

    private static Reply dryRun(Live live, String pod, String patch) {
        return live.connection().send("PATCH", PODS + pod + "?dryRun=All", Json.parse(patch), soon());
    }

    private static Pod create(Live live, String name, String annotations) {
        live.admin().create(Workload.named(name).on("n1").set("/metadata/annotations", mapping(annotations)));
        return live.cluster().podsOn("n1", soon()).stream()
                .filter(pod -> pod.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static JsonNode annotations(Live live, String pod) {
        return live.admin().get(PODS + pod).withObject("/metadata/annotations");
    }

    /** Spells out the keys {@code cost} and {@code copy}. */
    private static String mapping(String entries) {
        return "{" + entries.replace("cost:", DELETION_COST + ":").replace("copy:", OUR_DELETION_COST + ":") + "}";
    }
}
