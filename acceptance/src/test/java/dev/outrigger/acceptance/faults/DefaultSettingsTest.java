package dev.outrigger.acceptance.faults;

import static dev.outrigger.acceptance.faults.Installation.workload;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.testbed.aws.AwsAccount;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.cluster.Admin;
import dev.outrigger.testbed.cluster.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Checks the safety invariants with default settings on a real control plane, under node and AWS faults and with no
 * operator action.
 */
class DefaultSettingsTest {
    private static final String TERMINATE = "TerminateInstanceInAutoScalingGroup";
    private static final String LOOK_UP = "DescribeNodegroup";
    private static final String WEB = "/apis/apps/v1/namespaces/default/deployments/web";

    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    @TempDir
    Path folder;

    @AutoClose
    private Installation outrigger;

    private Admin admin;

    @Test
    void nodesThatJoinTaintedAreLaunchedOnlyAsTrialsAndThePodsRunOnceNodesJoinUntainted() throws IOException {
        install(1);
        List<String> busy = outrigger.liveNodes();
        admin.create(workload("anchor", "3").on(busy.get(0)));
        outrigger.nodesJoin(node -> node.taint("example.com/set-up", "", "NoSchedule"));
        for (String name : List.of("first", "second")) {
            admin.create(workload(name, "3").deployment(1));
            admin.awaitUnschedulable(name, 1);
        }

        outrigger.scan().report();
        List<String> useless = outrigger.liveNodes().stream()
                .filter(node -> !busy.contains(node))
                .toList();
        List<Installation.Run> halfAnHour = outrigger.runFor(ofMinutes(30));

        assertThat(outrigger.launches() - busy.size()).as("%s", halfAnHour).isBetween(2, 3);
        assertThat(halfAnHour.get(halfAnHour.size() - 1).notices()).contains("NodesNotUsed");
        assertThat(outrigger.liveNodes()).containsAll(busy).doesNotContainAnyElementsOf(useless);

        outrigger.nodesJoin(node -> node);
        outrigger.runUntil(ofMinutes(45), () -> admin.pods().stream().noneMatch(Admin::isUnschedulable));

        admin.awaitRunning("first", 1);
        admin.awaitRunning("second", 1);
        assertThat(outrigger.scan().notices()).doesNotContain("NodesNotUsed");
        assertThat(outrigger.target()).isEqualTo(3);
    }

    @Test
    void nodesThatJoinWithOtherProviderIdsKeepTheirProtectedPods() throws IOException {
        install(0);
        Iterator<UnaryOperator<TestNode>> spellings = List.<UnaryOperator<TestNode>>of(
                        node -> node.providerId("aws:////" + node.name()), node -> {
                            String host = AWS.account().privateDnsName(node.name());
                            return TestNode.named(host)
                                    .providerId("k3s://" + host)
                                    .zone(AwsAccount.ZONE);
                        })
                .iterator();
        outrigger.nodesJoin(node -> spellings.hasNext() ? spellings.next().apply(node) : node);
        admin.create(workload("web", "1500m")
                .annotation(Annotations.SAFE_TO_EVICT, "false")
                .deployment(3));
        admin.awaitUnschedulable("web", 3);
        outrigger.scan().report();
        List<JsonNode> pods = admin.awaitRunning("web", 3);
        int launched = outrigger.launches();

        outrigger.runFor(ofMinutes(20));
        JsonNode report = outrigger.scanAfter(ofMinutes(4)).report();

        assertThat(admin.pods("web")).isEqualTo(pods);
        assertThat(outrigger.calls(TERMINATE)).isZero();
        assertThat(outrigger.launches()).isEqualTo(launched).isEqualTo(2);
        assertThat(report.path("nodes").findValuesAsText("nodeGroup"))
                .containsExactly(outrigger.group, outrigger.group);
    }

    @Test
    void aGroupOfThreeZonesShrinksOnlyAsFarAsAzRebalanceWouldTerminateNothing() throws IOException {
        install(1);
        launchIn("us-east-1b", 3);
        launchIn("us-east-1c", 5);
        AWS.account()
                .updateGroup(
                        outrigger.group,
                        Map.of(
                                "AvailabilityZones.member.1", "us-east-1a",
                                "AvailabilityZones.member.2", "us-east-1b",
                                "AvailabilityZones.member.3", "us-east-1c"));
        outrigger.followCloud();
        AWS.account().zones(outrigger.group).forEach((node, zone) -> {
            if (zone.equals("us-east-1c")) {
                admin.create(workload("on-" + node, "500m")
                        .annotation(Annotations.SAFE_TO_EVICT, "false")
                        .on(node));
            }
        });

        outrigger.runUntil(ofMinutes(20), () -> outrigger.target() < 5);
        JsonNode report = outrigger.scanAfter(ofMinutes(4)).report();

        assertThat(AWS.account().zones(outrigger.group).values())
                .containsExactlyInAnyOrder("us-east-1a", "us-east-1b", "us-east-1c", "us-east-1c");
        assertThat(report.path("nodes").findValuesAsText("code")).contains("ZoneBalance");
        assertThat(outrigger.markedNodes()).isEmpty();
    }

    @Test
    void aTerminationRacingAnOutsideScaleInTerminatesNoSecondInstance() throws IOException {
        install(3);
        List<String> working = outrigger.liveNodes().subList(0, 2);
        working.forEach(node -> admin.create(workload("on-" + node, "3").on(node)));
        List<String> protectedAtTheCall = new ArrayList<>();
        AWS.proxy().once(TERMINATE, (call, forward) -> {
            protectedAtTheCall.addAll(AWS.account().protectedInstances(outrigger.group));
            AWS.account().updateGroup(outrigger.group, Map.of("DesiredCapacity", "2"));
            return forward.call();
        });

        outrigger.runUntil(ofMinutes(20), () -> outrigger.calls(TERMINATE) > 0);

        assertThat(protectedAtTheCall).hasSize(3);
        assertThat(outrigger.liveNodes()).isEqualTo(working);
        assertThat(outrigger.target()).isEqualTo(1);

        outrigger.runUntil(
                ofMinutes(20),
                () -> AWS.account().protectedInstances(outrigger.group).isEmpty());

        assertThat(outrigger.liveNodes()).isEqualTo(working);
        assertThat(outrigger.target()).isEqualTo(2);
    }

    @Test
    void aGroupWhoseLastNodeWasTaintedByHandGrowsAgainFromZero() throws IOException {
        install(1);
        admin.create(workload("web", "3").deployment(1));
        admin.awaitRunning("web", 1);
        outrigger.scanAfter(Duration.ofHours(2)).report();
        admin.patch(
                Admin.NODES + "/" + outrigger.liveNodes().get(0),
                "spec: {taints: [{key: example.com/maintenance, effect: NoSchedule}]}");
        admin.patch(WEB, "spec: {replicas: 0}");
        admin.awaitRunning("web", 0);
        outrigger.runUntil(ofMinutes(20), () -> outrigger.target() == 0);

        admin.patch(WEB, "spec: {replicas: 2}");
        admin.awaitUnschedulable("web", 2);
        outrigger.scan().report();

        assertThat(outrigger.target()).isEqualTo(2);
        admin.awaitRunning("web", 2);
    }

    @Test
    void aThrottledLookUpRestartsNoTimerAndAbandonsNoDrain() throws IOException {
        install(2);
        AWS.manageByEks(outrigger.group, "shop");
        String idle = outrigger.givenABusyAndAnIdleNode();
        Instant due = dueAt(idle, outrigger.scan());

        AWS.proxy().throttle(LOOK_UP, 4);
        assertThat(outrigger.scanAfter(ofMinutes(4)).output()).contains(LOOK_UP);
        assertThat(dueAt(idle, outrigger.scanAfter(ofMinutes(4)))).isEqualTo(due);

        outrigger.relay.when(() -> outrigger.podsOn(idle) < 2, () -> AWS.proxy().throttle(LOOK_UP, Integer.MAX_VALUE));
        outrigger.runUntil(ofMinutes(8), () -> !outrigger.relay.isArmed());
        Installation.Run throttled = outrigger.scan();

        assertThat(throttled.report().toString()).contains(LOOK_UP).doesNotContain("removalAbandoned");
        assertThat(outrigger.markedNodes()).containsExactly(idle);
        assertThat(outrigger.calls(TERMINATE)).isZero();

        AWS.proxy().throttle(LOOK_UP, 0);
        outrigger.scan().report();

        assertThat(outrigger.liveNodes()).hasSize(1).doesNotContain(idle);
        admin.awaitRunning("web", 2);
    }

    @Test
    void noPodIsEvictedFromAGroupUntilItHasTheTagThatTheActPolicyAsksFor() throws IOException {
        String tag = "k8s.io/cluster-autoscaler/shop";
        install(2);
        AWS.proxy().permitChangesOnlyWithTag(tag);
        String idle = outrigger.givenABusyAndAnIdleNode();
        List<JsonNode> pods = admin.pods("web");

        outrigger.runFor(ofMinutes(9));
        Installation.Run denied = outrigger.scanAfter(ofMinutes(5));

        assertThat(admin.pods("web")).isEqualTo(pods);
        assertThat(denied.exitCode()).as(denied.errors()).isEqualTo(2);
        assertThat(denied.output()).contains("removalAbandoned", "is not authorized to perform");
        assertThat(outrigger.markedNodes()).isEmpty();

        AWS.account().tagGroup(outrigger.group, tag, "owned");
        outrigger.runUntil(ofMinutes(30), () -> !outrigger.liveNodes().contains(idle));

        admin.awaitRunning("web", 2);
    }

    private void install(int instances) throws IOException {
        outrigger = new Installation(AWS, folder, instances, "").inProcess();
        admin = outrigger.admin;
    }

    /** The emulator launches in any of a group's zones, so the group is restricted to this zone during the launch. */
    private void launchIn(String zone, int target) {
        AWS.account()
                .updateGroup(
                        outrigger.group,
                        Map.of("AvailabilityZones.member.1", zone, "DesiredCapacity", Integer.toString(target)));
    }

    private static Instant dueAt(String node, Installation.Run run) {
        return Instant.parse(run.report()
                .path("nodes")
                .valueStream()
                .filter(each -> each.path("name").asText().equals(node))
                .findFirst()
                .orElseThrow()
                .path("dueAt")
                .asText());
    }
}
