package dev.outrigger.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.cluster.Permissions;
import dev.outrigger.engine.cluster.Spend;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.explain.Utilization;
import dev.outrigger.engine.method.SteeredNodes;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.DrainPolicy;
import dev.outrigger.engine.state.NodeRef;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import dev.outrigger.testbed.cluster.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The events and the status of a group whose one node has expired. */
class RollPublishingTest {
    private static final Instant NOW = Instant.parse("2026-06-01T12:00:00Z");
    private static final Reason EXPIRED = ReasonCode.EXPIRED.because("it is old");

    private final Cluster cluster = Samples.read("""
            {apiVersion: v1, kind: Node, metadata: {name: old, uid: u}}
            ---
            {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}, spec: {nodeName: old, containers: [{name: a}]}}
            """).cluster();

    @Test
    void aHaltedRollWarnsAndIsNoBlockedScaleDown() {
        Reason halt = ReasonCode.ROLL_HALTED.about("general", "the new node did not join");
        Report report = report(NodeDecision.Verdict.KEEP, List.of(halt), List.of(), List.of());

        assertThat(events(report))
                .containsExactly(
                        "Normal RollProgress status: group general: 1 node due (1 expired), 0 in progress, 3 replaced",
                        "Warning RollHalted status: group general: the new node did not join",
                        "Normal ReplacementDue old: the node is due for replacement: Expired: it is old; RollHalted general: the new node did not join");
        assertThat(roll(report)).isEqualTo(Json.parse("""
                {status: Halted, due: 1, drifted: 0, expired: 1, faulty: 0, interrupted: 0, inProgress: 0, replaced: 3,
                 reasons: [{code: RollHalted, message: the new node did not join}], lastProbeTime: '2026-06-01T12:00:00Z'}"""));
    }

    @ParameterizedTest
    @CsvSource({"EXPIRED, ReplacingNode, ReplacementFailed", "UNDERUSED, ScaleDown, ScaleDownFailed"})
    void aDrainIsNamedAfterItsCause(CommandReason reason, String ofStep, String ofFailure) {
        Removal removal = Removal.start("general", "i-1", new NodeRef("old", "u"), DrainPolicy.MOVE_PODS, NOW);
        List<Action> actions = List.of(
                new Action(NOW, Action.Kind.DRAIN_STARTED, "general", "old", 1, ""),
                new Action(NOW, Action.Kind.POD_EVICTED, "general", "shop/web", 1, ""),
                new Action(NOW, Action.Kind.TERMINATION_FAILED, "general", "old", 1, ""),
                new Action(NOW, Action.Kind.TERMINATED, "general", "old", 1, ""));

        Report report =
                report(NodeDecision.Verdict.REMOVE, List.of(), List.of(Command.removing(reason, removal)), actions);

        assertThat(events(report))
                .map(event -> event.split("[ :]", -1))
                .map(words -> words[1] + " " + words[2])
                .containsExactly(
                        ofStep + " old",
                        ofStep + " status",
                        ofFailure + " old",
                        ofStep + " old",
                        "RollProgress status",
                        ofStep + " web",
                        "ReplacementDue old");
        assertThat(roll(report).path("status").asText()).isEqualTo(reason.isRoll() ? "InProgress" : "Due");
    }

    private Report report(
            NodeDecision.Verdict verdict, List<Reason> holds, List<Command> commands, List<Action> actions) {
        Utilization low = new Utilization(Resources.NONE, Resources.NONE, Resources.NONE, "cpu", 0.1, 0.5, 1);
        Plan plan = new Plan(
                NOW,
                new Permissions(Map.of()),
                commands,
                List.of(),
                Map.of(),
                List.of(),
                List.of(new GroupStatus("general", 1, 10, 1, 1, 0, 0, 0, 0, null, List.of(), null, List.of(), null)),
                List.of(new NodeDecision(
                        cluster.nodes().get(0), "general", verdict, low, Lists.join(List.of(EXPIRED), holds), null)),
                List.of(),
                Set.of(),
                SteeredNodes.NONE,
                List.of(),
                State.EMPTY,
                List.of(new RollStatus("general", 1, 0, 1, 0, 0, 0, 3, holds)),
                List.of(),
                List.of(),
                Spend.NOTHING);
        return Report.of(cluster, plan, actions, List.of(), State.EMPTY);
    }

    private static List<String> events(Report report) {
        return new ScanEvents(report, new ScanEvent.Subject("ConfigMap", "kube-system", "status", ""))
                .all().stream()
                        .map(event -> (event.warning() ? "Warning " : "Normal ") + event.reason() + " "
                                + event.subject().name() + ": "
                                + event.message().get())
                        .toList();
    }

    private static JsonNode roll(Report report) {
        return Json.parse(new StatusConfigMap(report)
                        .named("status")
                        .at("/data/status")
                        .asText())
                .at("/nodeGroups/0/roll");
    }
}
