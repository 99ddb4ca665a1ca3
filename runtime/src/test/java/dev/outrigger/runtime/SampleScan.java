package dev.outrigger.runtime;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cluster.Permissions;
import dev.outrigger.engine.cluster.Spend;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Utilization;
import dev.outrigger.engine.method.Replacement;
import dev.outrigger.engine.method.SteeredNodes;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.DrainPolicy;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.NodeRef;
import dev.outrigger.engine.state.Removal;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An acting scan with one of everything in it: the example of docs/report.md. */
public final class SampleScan {
    private static final Instant NOW = Instant.parse("2026-06-01T12:00:00Z");

    private SampleScan() {}

    public static ScanResult.Completed of(Mode mode, Reason... notices) {
        Reason blocker =
                ReasonCode.UNMOVABLE_KUBE_SYSTEM_POD.about("kube-system/dns-1", "it has no PodDisruptionBudget");
        Command growth = Command.launching(
                CommandReason.SCALE_UP,
                new Launch("general", 2, "for 1 pod", List.of(), new Launch.Request(3, NOW)),
                NOW);
        Command replacement = new Command(
                CommandReason.REPLACED,
                NOW,
                List.of(new Launch("small", 1, "", List.of(), new Launch.Request(0, NOW))),
                List.of(removal("n2", DrainPolicy.MOVE_PODS).pendingUntil(NOW)),
                0.096);
        Plan plan = new Plan(
                NOW,
                new Permissions(Map.of()),
                List.of(growth, Command.removing(CommandReason.EMPTY, removal("n1", DrainPolicy.EMPTY_ONLY))),
                List.of(),
                Map.of(),
                List.of(new Replacement(
                        replacement,
                        List.of(ReasonCode.COOLING_DOWN.because("after growth").withFix("Wait.")))),
                List.of(new GroupStatus("general", 1, 10, 3, 3, 0, 0, 0, 2, null, List.of(), 0.192, List.of(), null)),
                List.of(
                        node("n1", NodeDecision.Verdict.REMOVE, NOW, List.of()),
                        node("n2", NodeDecision.Verdict.KEEP, null, List.of(blocker))),
                List.of(new PodDecision(pod(), PodDecision.Verdict.SCALE_UP, "general", null, List.of())),
                Set.of(),
                SteeredNodes.NONE,
                List.of(notices),
                State.EMPTY,
                List.of(),
                List.of(),
                List.of(),
                Spend.NOTHING);
        List<Action> actions = mode == Mode.ACT
                ? List.of(new Action(NOW, Action.Kind.GREW, "general", "general", 2, "grew from 3 to 5"))
                : List.of();
        return new ScanResult.Completed(
                mode,
                new Inputs(
                        Cluster.of(List.of()), GroupListing.of(List.of()), State.EMPTY, Settings.DEFAULTS, plan.now()),
                plan,
                actions,
                plan.notices(),
                State.EMPTY);
    }

    private static Removal removal(String node, DrainPolicy policy) {
        return Removal.start("general", "i-" + node.substring(1), new NodeRef(node, node), policy, NOW);
    }

    private static NodeDecision node(String name, NodeDecision.Verdict verdict, Instant dueAt, List<Reason> reasons) {
        Node node = new Node(
                name,
                name,
                NOW,
                "",
                Labels.NONE,
                Labels.NONE,
                List.of(),
                false,
                Resources.NONE,
                Resources.NONE,
                true,
                NOW,
                false,
                List.of());
        return new NodeDecision(
                node,
                "general",
                verdict,
                new Utilization(Resources.NONE, Resources.NONE, Resources.NONE, "cpu", 1 / 3.0, 0.5, 1),
                reasons,
                dueAt);
    }

    private static Pod pod() {
        return new Pod(
                "shop",
                "web-1",
                "uid",
                NOW.minusSeconds(90),
                Labels.NONE,
                null,
                List.of(),
                null,
                null,
                null,
                Pod.Status.UNSCHEDULABLE,
                null);
    }
}
