package dev.outrigger.acceptance.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.plan.Engine;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.state.State;
import dev.outrigger.testbed.cluster.ControlPlane;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** For random pods in random clusters, the engine and the real scheduler agree on every node. */
class FitVerdictTest {
    private static final int PODS_PER_CLUSTER = 200;
    private static final Map<String, Integer> COUNTS = new LinkedHashMap<>();

    static LongStream seeds() {
        return Seeds.orFirst(2);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aPodFitsWhereTheSchedulerWouldPutIt(long seed, @TempDir Path folder) throws IOException {
        ControlPlane plane = ControlPlane.of(KubernetesVersion.NEWEST).shared();
        new CrowdedCluster(plane.admin(), seed).create(PODS_PER_CLUSTER);
        List<String> disagreements = new ArrayList<>();
        try (Scheduler scheduler = new Scheduler(plane, folder)) {
            Function<String, Scheduler.Choices> choices = scheduler.evaluate();
            Cluster cluster = Observed.cluster(plane);
            List<Pod> queue =
                    cluster.pods().stream().filter(FitVerdictTest::isQueued).toList();
            assertThat(queue).hasSize(PODS_PER_CLUSTER);
            for (Pod pod : queue) {
                List<String> found = compare(pod, cluster, choices.apply(pod.name()));
                if (!found.isEmpty()) {
                    disagreements.add(pod.key() + ": " + found + "\n"
                            + plane.admin()
                                    .pods(pod.name())
                                    .get(0)
                                    .<ObjectNode>deepCopy()
                                    .retain("spec", "status"));
                }
            }
        }
        assertThat(disagreements)
                .withFailMessage(() -> String.join("\n", disagreements))
                .isEmpty();
    }

    @AfterAll
    static void printCounts() {
        System.out.println("Fit verdicts: " + COUNTS);
    }

    private static List<String> compare(Pod pod, Cluster cluster, Scheduler.Choices choices) {
        List<String> disagreements = new ArrayList<>();
        boolean fitsSomewhere = false;
        for (Node node : cluster.nodes()) {
            boolean fits = fits(pod, cluster, node::equals);
            fitsSomewhere |= fits;
            count("pairs of a pod and a node");
            boolean preempts = choices.byPreempting().containsKey(node.name());
            if (preempts
                    && !fits
                    && discountsATerminatingPod(
                            pod, cluster, choices.byPreempting().get(node.name()))) {
                count("miscounted by the scheduler");
            } else if (fits != (preempts || choices.atOnce().contains(node.name()))) {
                count("disagreements");
                disagreements.add("only the " + (fits ? "engine" : "scheduler") + " accepts " + node.name()
                        + (preempts ? ", by preempting" : ""));
            } else {
                count(preempts ? "fit by preemption" : fits ? "fit at once" : "do not fit");
                if (fits && !pod.shape().resourceClaims().isEmpty()) {
                    count("fit with devices");
                }
            }
        }
        count("pods");
        if (fitsSomewhere != fits(pod, cluster, node -> true)) {
            disagreements.add("the verdict for the cluster is not that for its nodes");
        }
        return disagreements;
    }

    /**
     * Tests the pod as the only pending one. Nodes are excluded by using up their pod slots, which changes no topology
     * domain.
     */
    private static boolean fits(Pod pod, Cluster cluster, Predicate<Node> open) {
        List<ClusterObject> objects = cluster.objects().stream()
                .filter(object -> !(object instanceof Pod other) || !isQueued(other) || other.equals(pod))
                .map(object -> object instanceof Node node && !open.test(node) ? withoutSlots(node) : object)
                .toList();
        // The engine expects a pod to preempt only while it has not waited long.
        Instant now = Objects.requireNonNullElse(pod.unschedulableSince(), pod.created())
                .plusSeconds(45);
        Plan plan = Engine.decide(Cluster.of(objects), GroupListing.of(List.of()), State.EMPTY, Settings.DEFAULTS, now);
        return plan.pods().stream()
                .anyMatch(decision ->
                        decision.pod().equals(pod) && decision.verdict() == PodDecision.Verdict.FITS_EXISTING);
    }

    /**
     * The scheduler leaves a terminating pod out of a spread's counts, and yet subtracts it when it tries it as a victim. It then nominates a node that the pod will not fit.
     */
    private static boolean discountsATerminatingPod(Pod pod, Cluster cluster, List<String> victims) {
        return cluster.pods().stream()
                .anyMatch(other -> other.isTerminating()
                        && victims.contains(other.uid())
                        && pod.shape().spread().stream()
                                .anyMatch(spread -> spread.selector().matches(other.labels())));
    }

    private static Node withoutSlots(Node node) {
        return new Node(
                node.name(),
                node.uid(),
                node.created(),
                node.providerId(),
                node.labels(),
                node.annotations(),
                node.taints(),
                node.cordoned(),
                node.capacity(),
                node.allocatable().with(Resources.PODS, 0),
                node.ready(),
                node.readinessSince(),
                node.deleted(),
                List.of());
    }

    private static boolean isQueued(Pod pod) {
        return pod.name().startsWith(CrowdedCluster.QUEUED);
    }

    private static void count(String what) {
        COUNTS.merge(what, 1, Integer::sum);
    }
}
