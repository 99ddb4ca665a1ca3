package dev.outrigger.kubernetes;

import static dev.outrigger.kubernetes.Live.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cluster.Permissions;
import dev.outrigger.engine.cluster.Spend;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Utilization;
import dev.outrigger.engine.method.SteeredNodes;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.State;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.cluster.Json;
import dev.outrigger.testbed.cluster.KubernetesVersion;
import dev.outrigger.testbed.cluster.TestNode;
import dev.outrigger.testbed.cluster.Workload;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class KubernetesPublisherTest {
    private static final String STATUS = "/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status";
    private static final Instant NOW = Instant.parse("2026-06-01T12:00:00Z");

    private Live live;
    private Cluster cluster;

    private void given(KubernetesVersion version) {
        live = Live.on(version);
        live.admin()
                .create(
                        TestNode.named("idle"),
                        Workload.named("helped").unschedulable(),
                        Workload.named("huge").unschedulable());
        cluster = live.readUntil(read -> read.pods().size() == 2 && read.nodes().size() == 1);
    }

    private ScanResult.Completed scan(Instant now, List<Action> actions) {
        Utilization low = new Utilization(Resources.NONE, Resources.NONE, Resources.NONE, "cpu", 0.1, 0.5, 1);
        Reason blocker = ReasonCode.NOT_REPLICATED.about("default/bare", "no controller at " + now);
        Plan plan = new Plan(
                now,
                new Permissions(Map.of()),
                List.of(Command.launching(
                        CommandReason.SCALE_UP,
                        new Launch("general", 2, "", List.of(), new Launch.Request(1, now)),
                        now)),
                List.of(),
                Map.of(),
                List.of(),
                List.of(new GroupStatus("general", 1, 10, 1, 1, 0, 0, 0, 0, null, List.of(), null, List.of(), null)),
                List.of(new NodeDecision(
                        cluster.nodes().get(0), "general", NodeDecision.Verdict.KEEP, low, List.of(blocker), null)),
                List.of(
                        new PodDecision(
                                cluster.pods().get(0), PodDecision.Verdict.SCALE_UP, "general", null, List.of()),
                        new PodDecision(
                                cluster.pods().get(1),
                                PodDecision.Verdict.NO_GROUP,
                                null,
                                null,
                                List.of(ReasonCode.DOES_NOT_FIT.about("general", "too little cpu")))),
                Set.of(),
                SteeredNodes.NONE,
                List.of(),
                State.EMPTY,
                List.of(),
                List.of(),
                List.of(),
                Spend.NOTHING);
        return new ScanResult.Completed(
                Mode.ACT,
                new Inputs(cluster, GroupListing.of(List.of()), State.EMPTY, Settings.DEFAULTS, plan.now()),
                plan,
                actions,
                List.of(),
                State.EMPTY);
    }

    private void publishFromANewProcess(ScanResult.Completed scan, Settings settings) {
        new KubernetesPublisher(live.connection()).publish(scan.report(), settings, soon());
    }

    private List<String> events() {
        return live.admin().list("/api/v1/events").stream()
                .filter(event -> event.at("/source/component").asText().equals("outrigger"))
                .map(event -> event.path("reason").asText() + " "
                        + event.at("/involvedObject/name").asText())
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void recordsEachEventOnceAcrossProcessesAndWritesTheStatus(KubernetesVersion version) {
        given(version);

        publishFromANewProcess(
                scan(NOW, List.of(new Action(NOW, Action.Kind.GREW, "general", "general", 2, "1 -> 3"))),
                Settings.DEFAULTS);
        JsonNode status = Json.parse(live.admin().get(STATUS).at("/data/status").asText());
        publishFromANewProcess(scan(NOW.plusSeconds(60), List.of()), Settings.DEFAULTS);

        assertThat(events())
                .containsExactlyInAnyOrder(
                        "ScaledUpGroup cluster-autoscaler-status",
                        "TriggeredScaleUp helped",
                        "NotTriggerScaleUp huge",
                        "ScaleDownBlocked idle");
        assertThat(Stream.of(
                        "/autoscalerStatus",
                        "/clusterWide/health/nodeCounts/registered/ready",
                        "/clusterWide/scaleUp/status",
                        "/nodeGroups/0/health/cloudProviderTarget"))
                .map(pointer -> status.at(pointer).asText())
                .containsExactly("Running", "1", "InProgress", "3");
        assertThat(live.admin().get(STATUS).at("/data/status").asText()).contains("NoActivity");
    }

    @ParameterizedTest
    @CsvSource({"PAUSED, Paused", "NO_GROUPS, Halted"})
    void theStatusSaysWhyNothingIsScaled(ReasonCode halt, String expected) {
        given(KubernetesVersion.NEWEST);
        publishFromANewProcess(
                scan(NOW, List.of()).amended(List.of(), List.of(halt.because("the cause"))), Settings.DEFAULTS);

        JsonNode status = Json.parse(live.admin().get(STATUS).at("/data/status").asText());
        assertThat(status.path("autoscalerStatus").asText()).isEqualTo(expected);
        assertThat(status.path("message").asText()).isEqualTo("the cause");
    }

    @Test
    void kubectlDescribeShowsWhyANodeStays() {
        given(KubernetesVersion.NEWEST);
        publishFromANewProcess(scan(NOW, List.of()), Settings.DEFAULTS);

        try (ChildProcess kubectl = ChildProcess.start(
                KubernetesVersion.NEWEST.program("kubectl"),
                "--kubeconfig=" + live.plane().adminKubeconfig(),
                "--cache-dir=target/kubectl",
                "describe",
                "node",
                "idle")) {
            kubectl.awaitExit();
            assertThat(kubectl.output())
                    .contains("the node is under-used, but stays: NotReplicated default/bare: no controller");
        }
    }

    @Test
    void honoursItsSettings() {
        given(KubernetesVersion.NEWEST);
        Settings settings = Settings.DEFAULTS
                .with(GeneralOptions.WRITE_STATUS_CONFIGMAP, false)
                .with(GeneralOptions.RECORD_DUPLICATED_EVENTS, true);

        publishFromANewProcess(scan(NOW, List.of()), settings);
        publishFromANewProcess(scan(NOW.plusSeconds(60), List.of()), settings);

        assertThat(events()).hasSize(4);
        assertThat(live.admin().find(STATUS)).isEmpty();
    }

    @Test
    void writesABoundedNumberOfEventsEvenWhenTheStatusIsForbidden() {
        given(KubernetesVersion.NEWEST);
        List<Action> many = IntStream.range(0, 200)
                .mapToObj(index -> new Action(NOW, Action.Kind.MARK_UNDONE, "general", "node-" + index, 1, ""))
                .toList();

        assertThatThrownBy(() -> publishFromANewProcess(
                        scan(NOW, many), Settings.DEFAULTS.with(GeneralOptions.STATUS_CONFIG_MAP_NAME, "other")))
                .hasMessageContaining("cannot write the status ConfigMap");
        assertThat(events()).hasSizeBetween(1, KubernetesPublisher.MAX_EVENTS_PER_SCAN);
    }
}
