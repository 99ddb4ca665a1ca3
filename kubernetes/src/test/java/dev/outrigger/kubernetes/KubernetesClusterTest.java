package dev.outrigger.kubernetes;

import static dev.outrigger.kubernetes.Live.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.DeviceClass;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.OtherAutoscaler;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodTemplate;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.model.ResourceClaim;
import dev.outrigger.engine.model.ResourceClaimTemplate;
import dev.outrigger.engine.model.ResourceSlice;
import dev.outrigger.engine.model.SchedulingGroup;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Eviction;
import dev.outrigger.engine.ports.LiveNode;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.TestNode;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KubernetesClusterTest {
    private static final String PDB = """
            apiVersion: policy/v1
            kind: PodDisruptionBudget
            metadata: {name: %s}
            spec: {minAvailable: 1, selector: {matchLabels: {guard: %s}}}
            status: {observedGeneration: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}
            ---
            """;

    @ParameterizedTest
    @EnumSource
    void readsEveryKindAndItsSnapshotGivesTheSameModelWithNoSecret(KubernetesVersion version) throws IOException {
        Live live = Live.on(version);
        live.admin().apply(Samples.everyKind(version == KubernetesVersion.OLDEST ? "v1beta1" : "v1"));

        Set<Class<?>> kinds = new HashSet<>(List.of(ClusterObject.class.getPermittedSubclasses()));
        // Neither server has the API of gangs.
        kinds.removeAll(List.of(SchedulingGroup.class, ProvisioningRequest.class, PodTemplate.class));
        if (version == KubernetesVersion.OLDEST) {
            kinds.removeAll(
                    List.of(DeviceClass.class, ResourceSlice.class, ResourceClaim.class, ResourceClaimTemplate.class));
        } else {
            live.admin().apply(Samples.text("devices.yaml"));
        }

        Cluster cluster = live.readUntil(read ->
                kinds.stream().allMatch(kind -> read.objects().stream().anyMatch(kind::isInstance))
                        && read.all(ResourceClaim.class).stream().allMatch(claim -> claim.allocation() != null)
                        && read.all(OtherAutoscaler.class).size() == 2
                        && read.all(Deployment.class).get(0).rollout().observed());
        StringWriter snapshot = new StringWriter();
        live.cluster().writeSnapshot(snapshot, soon());

        assertThat(cluster.gaps()).isEmpty();
        assertThat(cluster.all(OtherAutoscaler.class))
                .extracting(OtherAutoscaler::kind)
                .containsExactly("Deployment", "Lease");
        Snapshots.Snapshot reread = Samples.read(snapshot.toString());
        assertThat(reread.cluster().objects()).isEqualTo(cluster.objects());
        assertThat(reread.notices()).isEmpty();
        assertThat(snapshot.toString()).doesNotContain("hunter2").doesNotContain("managedFields");
    }

    @ParameterizedTest
    @EnumSource
    void theEmptyNodeNameListsThePodsThatHaveNoNode(KubernetesVersion version) {
        Live live = Live.on(version);
        live.admin().create(Workload.named("bound").on("n1"), Workload.named("unbound"));

        assertThat(live.cluster().podsOn("", soon())).extracting(Pod::name).containsExactly("unbound");
    }

    @Test
    void readsWhenAPodWithDoNotDisruptStarted() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        live.admin()
                .create(Workload.named("batch")
                        .annotation(Annotations.DO_NOT_DISRUPT, "2h")
                        .on("n1")
                        .running());
        live.admin()
                .patch("/api/v1/namespaces/default/pods/batch/status", "status: {startTime: '2026-06-01T11:00:00Z'}");

        assertThat(live.cluster().podsOn("n1", soon()))
                .extracting(Pod::started)
                .containsExactly(Instant.parse("2026-06-01T11:00:00Z"));
    }

    @ParameterizedTest
    @EnumSource
    void distinguishesEvictionResponses(KubernetesVersion version) {
        Live live = Live.on(version);
        live.admin()
                .create(
                        TestNode.named("n1"),
                        Workload.named("free").on("n1").running(),
                        Workload.named("guarded").label("guard", "one").on("n1").running(),
                        Workload.named("twice").label("guard", "two").on("n1").running(),
                        Workload.named("replaced").on("n1").running(),
                        Workload.named("gone").on("n1").running(),
                        Workload.named("elsewhere").on("n2").running());
        live.admin()
                .apply(PDB.formatted("one", "one")
                        + PDB.formatted("two-a", "two")
                        + PDB.formatted("two-b", "two").replace("---", ""));
        KubernetesCluster cluster = live.cluster();
        List<Pod> pods = cluster.podsOn("n1", soon());
        live.admin().delete("/api/v1/namespaces/default/pods/gone");
        live.admin().delete("/api/v1/namespaces/default/pods/replaced");
        live.admin().create(Workload.named("replaced").on("n1").running());

        Map<String, Eviction.Result> results = new HashMap<>();
        pods.forEach(pod -> results.put(
                pod.name(), cluster.evict(pod, Duration.ofSeconds(45), soon()).result()));

        assertThat(results)
                .isEqualTo(Map.of(
                        "free", Eviction.Result.EVICTED,
                        "guarded", Eviction.Result.REFUSED_BY_PDB,
                        "twice", Eviction.Result.IMPOSSIBLE,
                        "replaced", Eviction.Result.GONE,
                        "gone", Eviction.Result.GONE));
        assertThat(cluster.podsOn("n1", soon()))
                .filteredOn(Pod::isTerminating)
                .extracting(Pod::name)
                .containsExactly("free");
        assertThat(live.admin()
                        .get("/api/v1/namespaces/default/pods/free")
                        .at("/metadata/deletionGracePeriodSeconds")
                        .asInt())
                .isEqualTo(45);
    }

    @ParameterizedTest
    @EnumSource
    void editsAndDeletesOnlyTheNodeThatWasSeen(KubernetesVersion version) {
        Live live = Live.on(version);
        live.admin()
                .create(TestNode.named("n1")
                        .label("old", "x")
                        .annotation("theirs", "kept")
                        .add("/spec/taints", "{key: theirs, effect: NoExecute, timeAdded: '2026-01-01T00:00:00Z'}"));
        KubernetesCluster cluster = live.cluster();
        LiveNode seen = cluster.node("n1", soon()).orElseThrow();
        List<Taint> taints = List.of(seen.node().taints().get(0), Taint.of("ours", "1", Taint.NO_SCHEDULE));
        NodeEdit edit = new NodeEdit(
                taints,
                true,
                Labels.of("new", ""),
                List.of("old"),
                Labels.of(Annotations.MARK, "{\"a\": 1}"),
                List.of());

        assertThat(cluster.edit(seen, edit, soon())).isEqualTo(Outcome.ACCEPTED);
        assertThat(cluster.nodes(soon())).containsExactly(edit.applyTo(seen.node()));
        assertThat(live.admin().node("n1").at("/metadata/annotations/theirs").asText())
                .isEqualTo("kept");
        assertThat(cluster.edit(seen, edit, soon()))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        stale -> assertThat(stale.retryable()).isTrue());

        assertThat(cluster.deleteNode(seen.node(), soon())).isEqualTo(Outcome.ACCEPTED);
        assertThat(cluster.node("n1", soon())).isEmpty();
        assertThat(cluster.deleteNode(seen.node(), soon())).isEqualTo(Outcome.ACCEPTED);
        live.admin().create(TestNode.named("n1"));
        assertThat(cluster.deleteNode(seen.node(), soon())).isEqualTo(Outcome.ACCEPTED);
        assertThat(cluster.node("n1", soon())).isPresent();
    }

    @ParameterizedTest
    @EnumSource
    void restartsOnlyTheDeploymentThatWasSeenAndOnlyWithTheSurgePermission(KubernetesVersion version) {
        Live live = Live.on(version);
        live.admin()
                .create(Workload.named("single")
                        .annotation(Annotations.SURGE, "true")
                        .deployment(1));
        Deployment seen = live.readUntil(read -> !read.all(Deployment.class).isEmpty())
                .all(Deployment.class)
                .get(0);
        KubernetesCluster cluster = live.cluster();

        assertThat(cluster.restart(seen, "first", soon()).message()).contains("infra/rbac-surge.yaml");
        assertThat(live.failedChecks())
                .extracting(Check::name)
                .containsExactly(
                        "Kubernetes permission: get deployments.apps/single in default",
                        "Kubernetes permission: patch deployments.apps/single in default");

        live.admin().apply(Live.RBAC.resolveSibling("rbac-surge.yaml"));
        Poll.until("the permission takes effect", () -> live.failedChecks().isEmpty());
        assertThat(cluster.restart(seen, "first", soon())).isEqualTo(Outcome.ACCEPTED);
        assertThat(cluster.restart(seen, "second", soon()))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        stale -> assertThat(stale.retryable()).isTrue());

        Deployment marked = live.readUntil(
                        read -> "first".equals(read.all(Deployment.class).get(0).mark()))
                .all(Deployment.class)
                .get(0);
        assertThat(cluster.restart(marked, null, soon())).isEqualTo(Outcome.ACCEPTED);
        assertThat(live.admin()
                        .get("/apis/apps/v1/namespaces/default/deployments/single")
                        .at("/spec/template/metadata/annotations")
                        .toString())
                .isEqualTo("{\"outrigger.dev/surge\":\"true\"}");
    }

    @Test
    void protobufAndJsonGiveEqualPods() throws IOException {
        Live live = Live.on(KubernetesVersion.NEWEST);
        live.admin().apply(Samples.text("recent-pod-fields.yaml"));

        List<Pod> fromProtobuf = live.readUntil(
                        read -> read.pods().stream().anyMatch(pod -> pod.status() == Pod.Status.UNREADY))
                .pods();

        assertThat(fromProtobuf)
                .hasSize(3)
                .isEqualTo(Samples.read(live.admin().get(Admin.PODS).toString())
                        .cluster()
                        .pods());
        assertThat(fromProtobuf.get(0).shape().unmodelled()).hasSize(5);
        assertThat(fromProtobuf.get(2).shape().requests().cpu()).isEqualTo(6000);
    }

    @Test
    void aQuietTickSeesOnlyUnschedulablePods() {
        Live live = Live.on(KubernetesVersion.NEWEST);
        live.admin()
                .create(
                        Workload.named("new"),
                        Workload.named("bound").on("n1").running(),
                        Workload.named("stuck").unschedulable());

        List<String> uids = Poll.until(
                "a pod is unschedulable", () -> live.cluster().unschedulablePods(soon()), found -> !found.isEmpty());

        assertThat(uids)
                .containsExactly(
                        live.admin().pods("stuck").get(0).at("/metadata/uid").asText());
    }

    @ParameterizedTest
    @EnumSource
    void aStoredVersionAheadOfTheServerIsReplacedByOneThatItsCacheReaches(KubernetesVersion version) {
        Live live = Live.on(version);
        live.admin().create(TestNode.named("n1"));
        live.admin().apply("{apiVersion: v1, kind: Secret, metadata: {name: unrelated, namespace: default}}");

        Cluster cluster = live.cluster().read("pods=99999999,nodes=99999999", soon());

        assertThat(cluster.nodes()).hasSize(1);
        assertThat(cluster.gaps()).isEmpty();
        assertThat(cluster.version())
                .contains("nodes="
                        + live.admin()
                                .node("n1")
                                .at("/metadata/resourceVersion")
                                .asText())
                .doesNotContain("99999999");
        List<String> listed = new ArrayList<>();
        new KubernetesCluster(live.connection(), listed::add).read(cluster.version(), soon());
        assertThat(listed).as("no kind is read a second time, past the cache").doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @EnumSource
    void aCacheUpdatedByWatchEqualsAFreshRead(KubernetesVersion version) {
        Live live = Live.on(version);
        live.admin()
                .create(
                        TestNode.named("n1"),
                        TestNode.named("n2"),
                        Workload.named("a").on("n1"),
                        Workload.named("b").on("n2"),
                        Workload.named("c"));
        live.readUntil(read -> read.pods().size() == 3 && read.nodes().size() == 2);
        List<String> listed = new ArrayList<>();
        KubernetesCluster warm = new KubernetesCluster(live.connection(), listed::add, 2);
        Cluster before = warm.read("", soon());
        listed.clear();

        live.admin().delete("/api/v1/namespaces/default/pods/a");
        live.admin().create(Workload.named("a").requests("2", "1Gi").on("n2").running());
        live.admin().patch("/api/v1/namespaces/default/pods/b", "metadata: {labels: {changed: 'yes'}}");
        live.admin().delete("/api/v1/namespaces/default/pods/c");
        live.admin().patch("/api/v1/nodes/n2", "spec: {unschedulable: true}");
        live.admin().delete("/api/v1/nodes/n1");
        Cluster fresh = live.readUntil(read -> read.nodes().size() == 1
                && read.pods().size() == 2
                && read.pods().get(1).labels().has("changed"));
        Cluster caughtUp = warm.read(before.version(), soon());

        assertThat(caughtUp.objects()).isEqualTo(fresh.objects()).isNotEqualTo(before.objects());
        assertThat(listed).doesNotContain("Reading pods", "Reading nodes");
    }
}
