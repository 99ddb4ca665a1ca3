package dev.outrigger.acceptance.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.Toleration;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.simulator.cluster.StagedCluster;
import dev.outrigger.simulator.cluster.Workload.Kind;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.ControlPlane;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.TestNode;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In random situations, the real scheduler takes a node that the simulated one ranks best. */
class SimulatedScoresTest {
    private static final int ROUNDS = 3;
    private static final String SITUATION = "situation";
    private static final List<String> SOFT_TAINTS = List.of("example.com/a", "example.com/b");

    private final ControlPlane plane = ControlPlane.of(KubernetesVersion.NEWEST).shared();
    private final Admin admin = plane.admin();

    @Test
    void theRealChoiceIsAmongTheBestRanked(@TempDir Path folder) throws IOException {
        List<Situation> situations = Seeds.orFirst(40).mapToObj(Situation::new).toList();
        int forced = 0;
        try (Scheduler scheduler = new Scheduler(plane, folder)) {
            for (int round = 0; round < ROUNDS; round++) {
                List<String> pods =
                        situations.stream().map(Situation::addPendingPod).toList();
                scheduler.settle();
                Map<String, String> chosen = new HashMap<>();
                admin.pods()
                        .forEach(pod -> chosen.put(
                                Admin.name(pod), pod.at("/spec/nodeName").asText()));
                for (int index = 0; index < pods.size(); index++) {
                    String pod = pods.get(index);
                    StagedCluster staged = situations.get(index).staged;
                    List<String> best = staged.bestNodes(pod);
                    assertThat(best).as(pod).contains(chosen.get(pod));
                    forced += best.size() == 1 ? 1 : 0;
                    staged.bind(pod, chosen.get(pod));
                }
            }
        }
        assertThat(forced).as("choices with one best node").isGreaterThan(situations.size() * ROUNDS * 3 / 4);
    }

    /** A few nodes and their pods, in both clusters. A node selector keeps the situations apart. */
    private final class Situation {
        final StagedCluster staged = new StagedCluster();

        private final Random random;
        private final String name;
        private final List<String> nodes = new ArrayList<>();
        private final Workload subject;
        private int pods;

        Situation(long seed) {
            random = new Random(seed);
            name = "s" + seed;
            int zones = random.between(0, 3);
            random.times(3, 5, () -> addNode(zones));
            subject = addWorkload(
                    name, random.oneOf(List.of(Kind.REPLICA_SET, Kind.REPLICA_SET, Kind.STATEFUL_SET, Kind.BARE)));
            Workload other = addWorkload(name + "-other", Kind.BARE);
            random.times(0, 4, () -> addBoundPod(subject));
            random.times(1, 4, () -> addBoundPod(other));
        }

        String addPendingPod() {
            return addPod(subject, "");
        }

        private void addBoundPod(Workload workload) {
            String node = random.oneOf(nodes);
            staged.bind(addPod(workload, node), node);
        }

        private String addPod(Workload workload, String node) {
            String pod = name + "-pod-" + ++pods;
            ObjectNode object = workload.json();
            object.withObject("/metadata").put("name", pod);
            object.withObject("/spec").put("nodeName", node);
            admin.create(object);
            staged.addPod(pod, workload.name());
            return pod;
        }

        /** The first node holds whatever the situation has, so that every pod can be bound. */
        private void addNode(int zones) {
            String node = name + "-node-" + nodes.size();
            String cpu = nodes.isEmpty() ? "16" : random.oneOf("3920m", "7910m", "15890m");
            String memory = nodes.isEmpty() ? "48Gi" : random.oneOf("7000Mi", "15Gi", "30Gi", "60Gi");
            TestNode real = TestNode.named(node).label(SITUATION, name).size(cpu, memory);
            Labels labels = Labels.of(SITUATION, name);
            if (zones > 0 && random.percent(90)) {
                String zone = "zone-" + random.between(1, zones);
                real.zone(zone);
                labels = labels.with(WellKnownLabels.ZONE, zone);
            }
            List<Taint> taints = SOFT_TAINTS.stream()
                    .filter(key -> random.percent(20))
                    .map(key -> Taint.of(key, "", Taint.PREFER_NO_SCHEDULE))
                    .toList();
            taints.forEach(taint -> real.taint(taint.key(), taint.value(), taint.effect()));
            Resources size =
                    Resources.parse(Map.of(Resources.CPU, cpu, Resources.MEMORY, memory, Resources.PODS, "110"));
            admin.create(real);
            staged.addNode(node, NodeTemplate.of(labels, taints, size, size));
            nodes.add(node);
        }

        private Workload addWorkload(String workload, Kind kind) {
            Workload real = Workload.named(workload).nodeSelector(SITUATION, name);
            Map<String, String> requests = new HashMap<>();
            random.maybe(85, () -> requests.put(Resources.CPU, random.between(50, 1400) + "m"));
            random.maybe(85, () -> requests.put(Resources.MEMORY, random.between(64, 4000) + "Mi"));
            requests.forEach(
                    (resource, amount) -> real.set("/spec/containers/0/resources/requests/" + resource, amount));
            PodShape.Builder shape =
                    PodShape.builder().requests(Resources.parse(requests)).nodeSelector(Labels.of(SITUATION, name));
            if (random.percent(25)) {
                real.add("/spec/tolerations", "{operator: Exists, key: " + SOFT_TAINTS.get(0) + "}");
                shape.tolerations(List.of(Toleration.exists(SOFT_TAINTS.get(0))));
            }
            staged.addWorkload(kind, workload, workload, shape.build());
            return kind == Kind.BARE
                    ? real
                    : real.ownedBy(admin.create(kind == Kind.REPLICA_SET ? real.replicaSet(1) : real.statefulSet(1)));
        }
    }
}
