package dev.outrigger.cli.text;

import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Pods;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.report.Standing;
import java.util.List;
import java.util.Optional;

/**
 * Separates what is in the way of a node or a pod from two reasons that are not: steering helps a node to go, and a
 * deferred pod has not been refused.
 */
public final class Obstacles {
    private Obstacles() {}

    public static Optional<Reason> steering(NodeReport node) {
        return node.reasons().stream()
                .filter(reason -> reason.code() == ReasonCode.STEERED)
                .findFirst();
    }

    public static NodeReport withoutSteering(NodeReport node) {
        List<Reason> reasons = node.reasons().stream()
                .filter(reason -> reason.code() != ReasonCode.STEERED)
                .toList();
        return new NodeReport(
                node.node(),
                node.group(),
                node.verdict(),
                node.standing(),
                node.utilization(),
                reasons,
                node.dueAt(),
                node.replacedFor());
    }

    /** The node's reasons, without those that say why it is due, what holds that, or how it is steered. */
    public static List<Reason> others(Report report, NodeReport node) {
        List<Reason> shown = Lists.join(node.due(), report.holdsOn(node));
        boolean goes = node.replacedFor() != null || node.standing() == Standing.LEAVING;
        return withoutSteering(node).reasons().stream()
                .filter(reason -> !shown.contains(reason))
                // How full a node is says nothing about one that goes anyway.
                .filter(reason -> !goes || reason.code() != ReasonCode.NOT_UNDERUTILIZED)
                .toList();
    }

    /** What the replacement of the node waits for. The node's own reasons quote only the first wait. */
    public static List<Reason> ofReplacing(Report report, NodeReport node) {
        return report.changes().replacements().stream()
                .filter(replacement -> replacement.remove().contains(node.name()))
                .flatMap(replacement -> replacement.waits().stream())
                .toList();
    }

    /** Whether the scan ran out of its planning budget before it found the pod a node. */
    public static boolean isDeferred(PodDecision pod) {
        return pod.reasons().stream().anyMatch(reason -> reason.code() == ReasonCode.PLANNING_DEFERRED);
    }

    public static List<PodDecision> deferredPods(Report report) {
        return report.pendingPods().all().stream().filter(Obstacles::isDeferred).toList();
    }

    /** The pending pods that are not deferred. */
    public static Pods decidedPods(Report report) {
        return new Pods(report.pendingPods().all().stream()
                .filter(pod -> !isDeferred(pod))
                .toList());
    }

    /** Whether pending pods wait for a pause, so that their verdict does not mean that no group could run them. */
    public static boolean isScaleUpPaused(Report report) {
        return report.pendingPods().all().stream().anyMatch(Obstacles::waitsForPause);
    }

    static boolean waitsForPause(PodDecision pod) {
        return pod.reasons().stream().anyMatch(reason -> reason.code() == ReasonCode.PAUSED);
    }
}
