package dev.outrigger.kubernetes;

import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.kubernetes.ScanEvent.Subject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns a report into events, with Cluster Autoscaler's event reasons for what it does too. */
final class ScanEvents {
    private static final String REPLACING = "ReplacingNode";

    private final Report report;
    private final Subject status;
    private final Map<String, CommandReason> replacedFor = new HashMap<>();

    ScanEvents(Report report, Subject status) {
        this.report = report;
        this.status = status;
        for (NodeReport node : report.nodes().all()) {
            if (node.replacedFor() != null) {
                replacedFor.put(node.name(), node.replacedFor());
            }
        }
    }

    /** One-time events come first. The others are shuffled, so that the limit per scan starves none. */
    List<ScanEvent> all() {
        List<ScanEvent> events = new ArrayList<>();
        report.actions().forEach(action -> events.addAll(of(action)));
        report.notices(ReasonCode.CLUSTER_UNHEALTHY)
                .forEach(notice -> events.add(new ScanEvent(status, true, "ClusterUnhealthy", "", notice::message)));
        report.pendingPods()
                .maxNodesTotalReached()
                .ifPresent(
                        reason -> events.add(new ScanEvent(status, true, "MaxNodesTotalReached", "", reason::message)));
        report.rolls().forEach(roll -> events.addAll(of(roll)));
        events.addAll(evictions());
        events.addAll(triggers());
        List<ScanEvent> ongoing = ongoing();
        Collections.shuffle(ongoing, new Random(report.now().toEpochMilli()));
        events.addAll(ongoing);
        return events;
    }

    private List<ScanEvent> of(Action action) {
        Subject node = Subject.node(action.subject());
        String group = "group " + action.group();
        boolean replaced = replacedFor.containsKey(action.subject());
        return switch (action.kind()) {
            case GREW -> List.of(once(action, status, false, "ScaledUpGroup", "Scale-up: " + group));
            case GROWTH_FAILED ->
                List.of(once(action, status, true, "FailedToScaleUpGroup", "Scale-up failed for " + group));
            case CAPACITY_CANCELLED ->
                List.of(once(
                        action, status, true, "ScaleUpTimedOut", "Nodes added to " + group + " were not launched"));
            case DRAIN_STARTED -> replaced ? replacement(action, node) : removal(action, node, "ScaleDown");
            case EMPTY_REMOVAL_STARTED -> removal(action, node, "ScaleDownEmpty");
            case TERMINATED ->
                List.of(once(action, node, false, replaced ? REPLACING : "ScaleDown", "node removed from " + group));
            case UNREGISTERED_TERMINATED ->
                List.of(once(
                        action, status, false, "DeleteUnregistered", "Removed unregistered node " + action.subject()));
            case TERMINATION_FAILED, REMOVAL_ABANDONED ->
                List.of(
                        report.nodes().named(action.subject()).isPresent()
                                ? once(
                                        action,
                                        node,
                                        true,
                                        replaced ? "ReplacementFailed" : "ScaleDownFailed",
                                        "failed to remove the node")
                                : once(
                                        action,
                                        status,
                                        true,
                                        "DeleteUnregisteredFailed",
                                        "Failed to remove node " + action.subject()));
            case MARK_UNDONE ->
                List.of(once(action, node, false, "ClusterAutoscalerCleanup", "marking the node as schedulable"));
            default -> List.of();
        };
    }

    private List<ScanEvent> removal(Action action, Subject node, String reason) {
        return List.of(
                once(action, node, false, "ScaleDown", "marked the node as toBeDeleted/unschedulable"),
                once(action, status, false, reason, "Scale-down: removing node " + action.subject()));
    }

    private List<ScanEvent> replacement(Action action, Subject node) {
        return List.of(
                once(action, node, false, REPLACING, "draining the node"),
                once(action, status, false, REPLACING, "Draining node " + action.subject()));
    }

    private List<ScanEvent> of(RollStatus roll) {
        String group = "group " + roll.group() + ": ";
        List<ScanEvent> events = new ArrayList<>();
        events.add(
                new ScanEvent(status, false, "RollProgress", group + roll.describe(), () -> group + roll.describe()));
        for (Reason halt : roll.halts()) {
            events.add(new ScanEvent(status, true, halt.code().code(), group, () -> group + halt.message()));
        }
        return events;
    }

    private ScanEvent eviction(Pod pod) {
        CommandReason reason = replacedFor.get(pod.nodeName());
        return reason == null
                ? new ScanEvent(Subject.of(pod), false, "ScaleDown", "", () -> "deleting pod for node scale down")
                : new ScanEvent(
                        Subject.of(pod),
                        false,
                        REPLACING,
                        "",
                        () -> "evicting the pod, as its node is " + reason.description());
    }

    private static ScanEvent once(Action action, Subject subject, boolean warning, String reason, String what) {
        String message = action.message().isEmpty() ? what : what + ": " + action.message();
        return new ScanEvent(subject, warning, reason, action.at() + message, () -> message);
    }

    private List<ScanEvent> evictions() {
        Set<String> evicted = subjectsOf(Action.Kind.POD_EVICTED);
        return evicted.isEmpty()
                ? List.of()
                : report.cluster().pods().stream()
                        .filter(pod -> evicted.contains(pod.key()))
                        .map(this::eviction)
                        .toList();
    }

    private List<ScanEvent> triggers() {
        Set<String> grown = subjectsOf(Action.Kind.GREW);
        Map<String, Integer> maximums = report.groups().stream()
                .collect(Collectors.toMap(
                        GroupReport::name, group -> group.status().max()));
        Map<String, String> messages = new HashMap<>();
        Map<String, String> ranges = new HashMap<>();
        report.changes().scaleUp().forEach(growth -> ranges.put(growth.group(), growth.from() + "->" + growth.to()));
        report.groups().stream()
                .filter(group -> group.status().pool() != null)
                .forEach(pool -> ranges.put(
                        pool.name(),
                        pool.status().target() + "->" + (pool.status().target() + pool.added())));
        ranges.keySet().retainAll(grown);
        ranges.forEach((group, range) -> messages.put(
                group, "pod triggered scale-up: [{" + group + " " + range + " (max: " + maximums.get(group) + ")}]"));
        List<ScanEvent> events = new ArrayList<>();
        for (PodDecision decision : report.pendingPods().with(PodDecision.Verdict.SCALE_UP)) {
            String message = messages.get(decision.group());
            if (message != null && !decision.pod().isRequested()) {
                events.add(
                        new ScanEvent(Subject.of(decision.pod()), false, "TriggeredScaleUp", message, () -> message));
            }
        }
        return events;
    }

    private List<ScanEvent> ongoing() {
        List<ScanEvent> events = new ArrayList<>();
        for (PodDecision pod : report.pendingPods().with(PodDecision.Verdict.NO_GROUP)) {
            if (!pod.pod().isRequested()) {
                events.add(ongoing(
                        Subject.of(pod.pod()), "NotTriggerScaleUp", "pod didn't trigger scale-up: ", pod.reasons()));
            }
        }
        for (NodeReport node : report.nodes().matching(NodeReport::isUnderusedButKept)) {
            events.add(ongoing(
                    Subject.node(node.name()),
                    "ScaleDownBlocked",
                    "the node is under-used, but stays: ",
                    node.scaleDownReasons()));
        }
        for (NodeReport node : report.nodes().due()) {
            events.add(ongoing(
                    Subject.node(node.name()),
                    "ReplacementDue",
                    "the node is due for replacement: ",
                    Lists.join(node.due(), report.holdsOn(node))));
        }
        return events;
    }

    private static ScanEvent ongoing(Subject subject, String reason, String opening, List<Reason> causes) {
        String codes = causes.stream()
                .map(cause -> cause.code().code())
                .distinct()
                .sorted()
                .collect(Collectors.joining(","));
        return new ScanEvent(
                subject,
                false,
                reason,
                codes,
                () -> causes.stream()
                        .map(cause -> cause.code().code() + (cause.object() == null ? "" : " " + cause.object()) + ": "
                                + cause.message())
                        .collect(Collectors.joining("; ", opening, "")));
    }

    private Set<String> subjectsOf(Action.Kind kind) {
        return report.actions(kind).stream().map(Action::subject).collect(Collectors.toSet());
    }
}
