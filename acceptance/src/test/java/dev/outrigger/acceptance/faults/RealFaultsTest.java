package dev.outrigger.acceptance.faults;

import static dev.outrigger.acceptance.faults.Installation.workload;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.AwsReply;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.TestBudget;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Injects kills, refusals and API server restarts while the real CLI runs against a real control plane. */
class RealFaultsTest {
    private static final String RESIZE = "SetDesiredCapacity";
    private static final String TERMINATE = "TerminateInstanceInAutoScalingGroup";

    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    @TempDir
    Path folder;

    @AutoClose
    private Installation outrigger;

    private Admin admin;

    @ParameterizedTest(name = "the cloud took the order: {0}")
    @ValueSource(booleans = {false, true})
    void aScaleUpThatIsKilledLaunchesItsNodesOnce(boolean taken) throws IOException {
        givenTwoPodsWaiting();
        killAt(RESIZE, taken);

        assertThat(outrigger.scan().wasKilled()).isTrue();
        assertThat(outrigger.target()).isEqualTo(taken ? 3 : 1);
        assertThat(outrigger.scan().report().has("yielded"))
                .as("the killed scan's lease is still held")
                .isTrue();
        outrigger.awaitLeaseExpiry();
        outrigger.scanUntil(() -> outrigger.target() > 1);

        admin.awaitRunning("web", 3);
        assertThat(outrigger.target()).isEqualTo(3);
        assertThat(outrigger.calls(RESIZE)).isEqualTo(taken ? 1 : 2);
    }

    @Test
    void aDrainThatIsKilledAtEachWriteTerminatesOnlyItsOwnInstance() throws IOException {
        String idle = givenABusyAndAnIdleNode();
        List<String> staying = outrigger.liveNodes().stream()
                .filter(node -> !node.equals(idle))
                .toList();

        outrigger.relay.when(() -> outrigger.markedNodes().contains(idle), outrigger::kill);
        scanUntilKilled();
        assertThat(outrigger.podsOn(idle)).isEqualTo(2);

        outrigger.relay.when(() -> outrigger.podsOn(idle) < 2, outrigger::kill);
        scanUntilKilled();
        assertThat(outrigger.liveNodes()).contains(idle);

        killAt(TERMINATE, true);
        scanUntilKilled();
        outrigger.scanUntil(() -> true);

        admin.awaitRunning("web", 2);
        assertThat(outrigger.liveNodes()).isEqualTo(staying);
        assertThat(outrigger.target()).isEqualTo(1);
        assertThat(outrigger.calls(TERMINATE)).isEqualTo(1);
        assertThat(outrigger.markedNodes()).isEmpty();
    }

    @Test
    void aPdbThatRefusesAnEvictionAbortsTheDrain() throws IOException {
        String idle = givenABusyAndAnIdleNode();
        admin.create(TestBudget.over("web").maxUnavailable(2));
        awaitAllowedDisruptions(2);
        outrigger.relay.when(() -> outrigger.markedNodes().contains(idle), () -> {
            admin.patch("/apis/policy/v1/namespaces/default/poddisruptionbudgets/web", "spec: {maxUnavailable: 0}");
            awaitAllowedDisruptions(0);
        });

        outrigger.scanUntil(() -> !outrigger.relay.isArmed());
        List<JsonNode> reports =
                outrigger.scanUntil(() -> outrigger.markedNodes().isEmpty());

        assertThat(reports.toString()).contains("removalAbandoned", "disruption budget");
        assertThat(outrigger.podsOn(idle)).isEqualTo(2);
        assertThat(outrigger.calls(TERMINATE)).isZero();
    }

    @Test
    void aPodListThatARestartCutsShortMakesNoNodeLookEmpty() throws IOException {
        install(2);
        List<String> nodes = outrigger.liveNodes();
        Random random = new Random(1);
        for (int index = 0; index < 8; index++) {
            byte[] incompressible = new byte[150_000];
            random.nextBytes(incompressible);
            admin.create(workload("a-bulky-" + index, "100m")
                    .on(nodes.get(0))
                    .annotation("bulk", Base64.getEncoder().encodeToString(incompressible)));
        }
        admin.create(workload("z-listed-last", "100m").on(nodes.get(1)));
        admin.awaitRunning("z-listed-last", 1);
        outrigger.relay.cutAfter(500_000, outrigger.plane::restartApiServer);

        Installation.Run interrupted = outrigger.scan();
        assertThat(outrigger.relay.isArmed()).as("the list was cut").isFalse();
        assertThat(interrupted.exitCode()).as(interrupted.errors()).isIn(0, 1);
        assertThat(interrupted.errors()).doesNotContain("\tat ");
        JsonNode next = outrigger.scan().report();

        assertThat(next.path("nodes"))
                .hasSize(2)
                .allMatch(node -> node.toString().contains("NotReplicated"));
        assertThat(outrigger.markedNodes()).isEmpty();
        assertThat(outrigger.calls(TERMINATE)).isZero();
    }

    @Test
    void anotherAutoscalerOrThePauseAnnotationStopsEveryActionUntilItIsRemoved() throws IOException {
        givenTwoPodsWaiting();
        JsonNode otherAutoscaler = admin.create(Workload.named("cluster-autoscaler")
                .namespace("kube-system")
                .set("/spec/containers/0/image", "example.com/autoscaling/cluster-autoscaler:v1.21.0")
                .deployment(1));
        assertThat(outrigger.scan().notices()).contains("RivalRunning");

        admin.patch(admin.pathOf(otherAutoscaler), "spec: {replicas: 0}");
        annotatePause("'true'");
        try {
            assertThat(outrigger.scan().notices()).contains("Paused").doesNotContain("RivalRunning");
        } finally {
            annotatePause("null");
        }
        assertThat(outrigger.calls(RESIZE)).isZero();

        outrigger.scan().report();
        assertThat(outrigger.target()).isEqualTo(3);
    }

    private void install(int instances) throws IOException {
        outrigger =
                new Installation(AWS, folder, instances, "scaleDownUnneededTime: 0s\nnodeDeleteDelayAfterTaint: 0s");
        admin = outrigger.admin;
    }

    private void givenTwoPodsWaiting() throws IOException {
        install(1);
        admin.create(workload("web", "3").deployment(3));
        admin.awaitUnschedulable("web", 2);
    }

    private String givenABusyAndAnIdleNode() throws IOException {
        install(2);
        return outrigger.givenABusyAndAnIdleNode();
    }

    private void killAt(String action, boolean taken) {
        AWS.proxy().once(action, (call, forward) -> {
            if (taken) {
                forward.call();
            }
            outrigger.kill();
            return AwsReply.HANG_UP;
        });
    }

    private void scanUntilKilled() throws IOException {
        List<Installation.Run> survivors = new ArrayList<>();
        for (Installation.Run run = outrigger.scan(); !run.wasKilled(); run = outrigger.scan()) {
            survivors.add(run);
            assertThat(survivors).hasSizeLessThan(5).allMatch(survivor -> survivor.exitCode() == 0);
        }
        outrigger.awaitLeaseExpiry();
    }

    private void awaitAllowedDisruptions(int count) {
        String pdb = "/apis/policy/v1/namespaces/default/poddisruptionbudgets/web";
        Poll.until(
                "the budget allows " + count,
                () -> admin.get(pdb).at("/status/disruptionsAllowed").asInt(-1) == count);
    }

    private void annotatePause(String value) {
        admin.patch("/api/v1/namespaces/kube-system", "metadata: {annotations: {outrigger.dev/paused: " + value + "}}");
    }
}
