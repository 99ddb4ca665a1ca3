package dev.outrigger.engine.report;

import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Utilization;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.CommandReason;
import java.time.Instant;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One node's decision, with its {@link Standing}.
 *
 * @param replacedFor why a roll or an interruption takes the node; null for any other node, a scaled-down one included
 */
public record NodeReport(
        Node node,
        @Nullable String group,
        NodeDecision.Verdict verdict,
        Standing standing,
        Utilization utilization,
        List<Reason> reasons,
        @Nullable Instant dueAt,
        @Nullable CommandReason replacedFor) {
    private static final Set<ReasonCode> DUE =
            EnumSet.of(ReasonCode.DRIFTED, ReasonCode.EXPIRED, ReasonCode.NODE_FAULTY, ReasonCode.INTERRUPTED);
    private static final Set<ReasonCode> PACE_OF_ROLL =
            EnumSet.of(ReasonCode.ROLL_WAITING, ReasonCode.ROLL_HALTED, ReasonCode.REPAIR_HALTED);

    static List<NodeReport> of(Plan plan) {
        Map<String, CommandReason> replaced = new HashMap<>();
        for (Command command : Lists.join(plan.state().commands(), plan.commands())) {
            command.removals().stream()
                    .filter(removal ->
                            command.reason().isRoll() || removal.policy().isInterrupted())
                    .forEach(removal -> replaced.put(removal.subject(), command.reason()));
        }
        Set<String> imminent = plan.state().interruptions().stream()
                .filter(interruption -> interruption.isImminentAt(plan.now()))
                .map(interruption -> interruption.instanceId().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
        return plan.nodes().stream()
                .map(node -> new NodeReport(
                        node.node(),
                        node.group(),
                        node.verdict(),
                        Standing.of(
                                node,
                                replaced.containsKey(node.node().name()) && !isAborted(node),
                                imminent.contains(
                                        Instance.lastSegment(node.node().providerId()))),
                        node.utilization(),
                        node.reasons(),
                        node.dueAt(),
                        replaced.get(node.node().name())))
                .toList();
    }

    private static boolean isAborted(NodeDecision node) {
        return node.reasons().stream().anyMatch(reason -> reason.code() == ReasonCode.REMOVAL_ABANDONED);
    }

    public String name() {
        return node.name();
    }

    public RequestShare requestShare() {
        return RequestShare.of(List.of(this));
    }

    /** The distinct codes of its reasons. */
    public List<String> codes() {
        return reasons.stream().map(reason -> reason.code().code()).distinct().toList();
    }

    public List<Reason> reasonsAbout(Pod pod) {
        return reasons.stream()
                .filter(reason -> pod.key().equals(reason.object()))
                .toList();
    }

    /** How the single replicas that opted in to a surge leave the node. */
    List<Reason> surges() {
        return reasons.stream()
                .filter(reason -> reason.code() == ReasonCode.SURGE)
                .toList();
    }

    /** Why the node should be replaced; empty for most. A reason with such a code and a fix names an option that is off. */
    public List<Reason> due() {
        return reasons.stream()
                .filter(reason -> DUE.contains(reason.code()) && reason.fix().isEmpty())
                .toList();
    }

    /** Its reasons, without those that are only about a roll. */
    public List<Reason> scaleDownReasons() {
        return reasons.stream().filter(reason -> !isAboutRoll(reason)).toList();
    }

    /** A node whose scale-down waits for a disruption budget is unneeded, so on a kept node the budget holds a roll. */
    boolean isAboutRoll(Reason reason) {
        return DUE.contains(reason.code())
                || PACE_OF_ROLL.contains(reason.code())
                || (reason.code() == ReasonCode.DISRUPTION_BUDGET && standing != Standing.UNNEEDED);
    }

    /** What is in the way of its scale-down, without the reasons that only say how it is being emptied. */
    public List<Reason> obstacles() {
        return scaleDownReasons().stream()
                .filter(reason -> reason.code() != ReasonCode.SURGE && reason.code() != ReasonCode.STEERED)
                .toList();
    }

    /** Whether the node is managed and below the utilization threshold, and stays for any reason. */
    public boolean isUnderusedButKept() {
        return verdict == NodeDecision.Verdict.KEEP
                && standing != Standing.REPLACING
                && standing != Standing.LEAVING
                && group != null
                && utilization.isBelowThreshold()
                && !scaleDownReasons().isEmpty();
    }

    /** The same, except for a node that is only starting or needed for its group's minimum, which needs no fix. */
    public boolean needsUnblocking() {
        return isUnderusedButKept()
                && obstacles().stream()
                        .map(Reason::code)
                        .anyMatch(code ->
                                code != ReasonCode.NODE_STARTING && code != ReasonCode.NODE_GROUP_MIN_SIZE_REACHED);
    }
}
