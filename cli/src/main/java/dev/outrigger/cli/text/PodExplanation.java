package dev.outrigger.cli.text;

import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.cli.terminal.Text;
import dev.outrigger.cli.terminal.Tone;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.report.Standing;
import java.util.ArrayList;
import java.util.List;

/** Explains a pending pod group by group, or whether a running pod blocks its node's removal. */
public final class PodExplanation {
    static final String DEFERRED = "left to the next scan";

    private PodExplanation() {}

    public static void print(Screen screen, Report report, Pod pod) {
        Text subject = Tone.STRONG.of("Pod " + pod.key() + ": ");
        report.pendingPods().all().stream()
                .filter(decision -> decision.pod().key().equals(pod.key()))
                .findFirst()
                .ifPresentOrElse(
                        decision -> pending(screen, report, subject, decision),
                        () -> placed(screen, report, subject, pod));
    }

    static String outcome(PodDecision pod) {
        return switch (pod.verdict()) {
            case SCALE_UP -> "will run on new nodes";
            case FITS_EXISTING -> "can run on existing nodes";
            case FITS_UPCOMING -> "will run on nodes that are already launching";
            case NO_GROUP -> Obstacles.waitsForPause(pod) ? "waiting for the pause to end" : "cannot run in any group";
            case IGNORED -> "ignored for scale-up";
        };
    }

    private static void pending(Screen screen, Report report, Text subject, PodDecision decision) {
        String place = decision.node() != null
                ? " (node " + decision.node() + ")"
                : decision.group() != null ? " (group " + decision.group() + ")" : "";
        if (Obstacles.isDeferred(decision)) {
            screen.paragraph(subject, Tone.PLAIN, "pending; " + DEFERRED + ".");
        } else {
            Tone tone = decision.verdict() == PodDecision.Verdict.NO_GROUP ? Tone.WARNING : Tone.PLAIN;
            screen.paragraph(subject, tone, "pending; " + outcome(decision) + place + ".");
        }
        needs(screen, decision.pod());

        List<Reason> general = new ArrayList<>(decision.reasons());
        List<GroupReport> groups = report.groups();
        general.removeIf(
                reason -> groups.stream().anyMatch(group -> group.name().equals(reason.object())));
        if (!general.isEmpty()) {
            screen.heading("Why");
            Formats.reasons(screen, 2, general);
        }
        for (GroupReport group : groups) {
            List<Reason> reasons = decision.reasons().stream()
                    .filter(reason -> group.name().equals(reason.object()))
                    .map(reason -> new Reason(reason.code(), null, reason.message(), reason.fix()))
                    .toList();
            boolean chosen = group.name().equals(decision.group());
            if (chosen || !reasons.isEmpty() || decision.verdict() == PodDecision.Verdict.SCALE_UP) {
                group(screen, group.status());
                Formats.reasons(screen, 2, reasons);
                if (chosen) {
                    screen.paragraph(2, Tone.GOOD, "Chosen for the pod, at size " + group.plannedTarget() + ".");
                } else if (reasons.isEmpty()) {
                    screen.paragraph(2, Tone.PLAIN, "Not chosen.");
                }
            }
        }
    }

    private static void group(Screen screen, GroupStatus group) {
        screen.heading("Group " + group.name() + " (size " + group.target() + ", maximum " + group.max() + ")");
        NodeTemplate template = group.template();
        if (template != null) {
            screen.paragraph(
                    2,
                    Tone.FAINT,
                    "A new node has " + template.allocatable() + ", before its DaemonSet pods. That is from "
                            + group.templateFacts().stream()
                                    .findFirst()
                                    .map(fact -> fact.source().description())
                                    .orElse("its template")
                            + "; explain group/" + group.name() + " shows the rest.");
        }
    }

    private static void needs(Screen screen, Pod pod) {
        String requests = pod.shape().requests().isEmpty()
                ? "nothing"
                : pod.shape().requests().toString();
        String selector = pod.shape().nodeSelector().isEmpty()
                ? ""
                : ", and selects nodes with " + pod.shape().nodeSelector();
        screen.paragraph(0, Tone.PLAIN, "It requests " + requests + selector + ".");
    }

    private static void placed(Screen screen, Report report, Text subject, Pod pod) {
        if (pod.isFinished() || pod.nodeName() == null) {
            screen.paragraph(
                    subject,
                    Tone.PLAIN,
                    (pod.isFinished() ? "finished" : "being deleted") + ", so it needs no node and blocks none.");
            return;
        }
        screen.paragraph(subject, Tone.PLAIN, "bound to node " + pod.nodeName() + ".");
        needs(screen, pod);
        report.nodes().named(pod.nodeName()).ifPresent(node -> {
            List<Reason> own = node.reasonsAbout(pod);
            screen.paragraph(
                    0,
                    Tone.PLAIN,
                    "That node's verdict is \"" + Phrases.of(node.standing()) + "\""
                            + (own.isEmpty() ? ", and none of its reasons names this pod." : "."));
            if (!own.isEmpty()) {
                screen.heading(
                        node.standing() == Standing.LEAVING
                                ? "Why it gets no other node"
                                : "How the pod blocks its node's removal");
                Formats.reasons(screen, 2, own);
            }
        });
    }
}
