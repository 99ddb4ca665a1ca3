package dev.outrigger.acceptance.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.simulator.cluster.StagedCluster;
import dev.outrigger.simulator.cluster.Workload.Kind;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.ControlPlane;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.Workload;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** In random situations, the real ReplicaSet controller deletes pods that the simulated one ranks first. */
class SimulatedScaleInTest {
    private static final List<String> NODES = List.of("a", "b", "c", "d");

    private final ControlPlane plane = ControlPlane.of(KubernetesVersion.NEWEST).shared();
    private final Admin admin = plane.admin();

    @Test
    void noPodThatStaysRanksBeforeOneThatGoes() {
        List<Situation> situations = Seeds.orFirst(40).mapToObj(Situation::new).toList();
        int wanted = situations.stream().mapToInt(situation -> situation.wanted).sum();
        // The controller starts last and syncs its caches first, so each ReplicaSet scales in once, with all in view.
        try (ChildProcess controller = ChildProcess.start(
                KubernetesVersion.NEWEST.program("kube-controller-manager"),
                "--kubeconfig=" + plane.adminKubeconfig(),
                "--controllers=replicaset",
                "--leader-elect=false",
                "--secure-port=0",
                "--kube-api-qps=1000",
                "--kube-api-burst=1000")) {
            controller.await("it has scaled in", () -> activePods().size() == wanted);
        }

        Set<String> active = activePods();
        List<Integer> orders = new ArrayList<>();
        for (Situation situation : situations) {
            List<String> kept = situation.pods.stream().filter(active::contains).toList();
            for (String gone :
                    situation.pods.stream().filter(pod -> !active.contains(pod)).toList()) {
                for (String stays : kept) {
                    int order = situation.staged.scaleInOrder(gone, stays);
                    assertThat(order).as("%s went, and %s stays", gone, stays).isNotPositive();
                    orders.add(order);
                }
            }
        }
        assertThat(orders)
                .as("pairs that chance does not decide")
                .filteredOn(order -> order < 0)
                .hasSizeGreaterThan(orders.size() * 3 / 4);
    }

    private Set<String> activePods() {
        return admin.pods().stream()
                .filter(pod -> !pod.path("metadata").has("deletionTimestamp"))
                .map(Admin::name)
                .collect(Collectors.toSet());
    }

    /** A Deployment with a ReplicaSet that has too many pods, and sometimes an older one, in both clusters. */
    private final class Situation {
        final StagedCluster staged = new StagedCluster();
        final List<String> pods;
        int wanted;

        private final Random random;
        private final String app;
        private final JsonNode deployment;

        Situation(long seed) {
            random = new Random(seed);
            app = "s" + seed;
            Resources size = Resources.of(4000, 1 << 30);
            NODES.forEach(node -> staged.addNode(node, NodeTemplate.of(Labels.NONE, List.of(), size, size)));
            deployment = admin.create(Workload.named(app).deployment(1));
            int count = random.between(4, 7);
            pods = addReplicaSet("new", count, random.between(1, count - 1));
            random.maybe(30, () -> addReplicaSet("old", 2, 2));
        }

        private List<String> addReplicaSet(String revision, int count, int replicas) {
            String name = app + "-" + revision;
            JsonNode owner =
                    admin.create(Workload.named(name).ownedBy(deployment).replicaSet(replicas));
            staged.addWorkload(Kind.REPLICA_SET, name, app, PodShape.builder().build());
            wanted += replicas;
            List<String> names = new ArrayList<>();
            while (names.size() < count) {
                String pod = name + "-" + names.size();
                staged.addPod(pod, name);
                admin.create(
                        inRandomState(Workload.named(pod).label("app", name).ownedBy(owner)));
                names.add(pod);
            }
            return names;
        }

        private Workload inRandomState(Workload pod) {
            Pod.Status status = Pod.Status.PENDING;
            if (random.percent(93)) {
                String node = random.oneOf(NODES);
                staged.bind(pod.on(node).name(), node);
                status = random.percent(85) ? Pod.Status.READY : random.oneOf(List.of(Pod.Status.UNREADY, status));
            }
            // At least 18 minutes short of the next power of two, so that the test's own time changes no rank.
            Duration readyFor = Duration.ofNanos((1L << random.between(41, 44)) / 100 * random.between(105, 150));
            if (status != Pod.Status.PENDING) {
                pod.set(
                        "/status",
                        "{phase: Running, conditions: [{type: Ready, status: '%s', lastTransitionTime: '%s'}]}"
                                .formatted(
                                        status == Pod.Status.READY ? "True" : "False",
                                        Instant.now().minus(readyFor).truncatedTo(ChronoUnit.SECONDS)));
            }
            Integer cost = random.percent(25) ? Integer.valueOf(random.between(-2, 2)) : null;
            if (cost != null) {
                pod.annotation(Annotations.DELETION_COST, cost.toString());
            }
            staged.setState(pod.name(), status, readyFor, cost);
            return pod;
        }
    }
}
