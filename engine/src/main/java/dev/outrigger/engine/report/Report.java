package dev.outrigger.engine.report;

import dev.outrigger.engine.cluster.Halt;
import dev.outrigger.engine.config.PaymentTerms;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Workload;
import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one scan found, planned and did. Text, HTML, JSON, logs, metrics, events and the status ConfigMap all format
 * this one model, so they agree. Building it reads no running pod, and rankings are computed only when an output asks
 * for them.
 *
 * @param groups sorted by name
 * @param notices about the cluster or the configuration as a whole
 * @param outage so many nodes are unready that scaling is halted
 */
public record Report(
        Instant now,
        Cluster cluster,
        List<GroupReport> groups,
        Nodes nodes,
        Pods pendingPods,
        Changes changes,
        Costs costs,
        List<Action> actions,
        List<Reason> notices,
        boolean outage,
        List<RollStatus> rolls) {
    private static final Set<ReasonCode> HALTS = EnumSet.of(
            ReasonCode.PAUSED,
            ReasonCode.NO_GROUPS,
            ReasonCode.OTHER_AUTOSCALER_RUNNING,
            ReasonCode.CLUSTER_UNHEALTHY,
            ReasonCode.WRONG_CLUSTER,
            ReasonCode.INCOMPLETE_READ);
    private static final Set<Action.Kind> SIZE_CHANGES =
            EnumSet.of(Action.Kind.GREW, Action.Kind.TERMINATED, Action.Kind.UNREGISTERED_TERMINATED);

    /** Builds the report of a scan. {@code state} is the state after its actions. */
    public static Report of(Cluster cluster, Plan plan, List<Action> actions, List<Reason> notices, State state) {
        Nodes nodes = Nodes.of(NodeReport.of(plan));
        Changes changes = Changes.of(plan, nodes);
        List<GroupReport> groups = GroupReport.of(plan, nodes, changes, actions, state);
        return new Report(
                plan.now(),
                cluster,
                groups,
                nodes,
                new Pods(plan.pods()),
                changes,
                Costs.of(groups),
                actions,
                notices,
                plan.permissions().has(Halt.OUTAGE),
                plan.rolls().stream().map(roll -> withNewWaves(roll, nodes)).toList());
    }

    /** Decides, and reports the plan with nothing done. */
    public static Report of(Inputs inputs) {
        Plan plan = inputs.decide();
        return of(inputs.cluster(), plan, List.of(), plan.notices(), plan.state());
    }

    /** A wave that starts in this scan is in progress too, as its nodes' standing says. */
    private static RollStatus withNewWaves(RollStatus roll, Nodes nodes) {
        int taken = nodes.matching(node -> roll.group().equals(node.group())
                        && node.replacedFor() != null
                        && node.replacedFor().isRoll())
                .size();
        return new RollStatus(
                roll.group(),
                roll.due(),
                roll.drifted(),
                roll.expired(),
                roll.faulty(),
                roll.interrupted(),
                Math.max(roll.inProgress(), taken),
                roll.replaced(),
                roll.holds());
    }

    /** The same report with actions that preceded the scan, and with these notices in place of its own. */
    public Report amended(List<Action> earlierActions, List<Reason> allNotices) {
        return new Report(
                now,
                cluster,
                groups,
                nodes,
                pendingPods,
                changes,
                costs,
                Lists.join(earlierActions, actions),
                allNotices,
                outage,
                rolls);
    }

    /** Why scaling is paused or halted, in full or in part. */
    public List<Reason> halts() {
        return notices.stream().filter(notice -> HALTS.contains(notice.code())).toList();
    }

    public List<Reason> notices(ReasonCode code) {
        return notices.stream().filter(notice -> notice.code() == code).toList();
    }

    /** The notices, except mere remarks on the configuration and on cost. */
    public List<Reason> warnings() {
        return notices.stream()
                .filter(notice ->
                        notice.code() != ReasonCode.CONFIGURATION && notice.code() != ReasonCode.POOL_WOULD_SAVE)
                .toList();
    }

    /** Includes groups that could not be read, which appear only in a notice, and those whose roll or repair is halted. */
    public long failingGroups() {
        return Stream.of(
                        groups.stream().filter(GroupReport::isFailing).map(GroupReport::name),
                        notices.stream().filter(GroupReport::isFault).map(notice -> String.valueOf(notice.object())),
                        rolls.stream().filter(roll -> !roll.halts().isEmpty()).map(RollStatus::group))
                .flatMap(Function.identity())
                .distinct()
                .count();
    }

    /** The list price of a node that the plan adds. In a node pool that is the mean of its first choices. */
    public Optional<Double> priceOfNewNode(String group) {
        return changes.launches().stream()
                .filter(launch -> launch.pool().equals(group) && launch.hourlyPrice() != null)
                .map(launch -> new PaymentTerms.Usage(launch.count(), Objects.requireNonNull(launch.hourlyPrice()), 1))
                .reduce(PaymentTerms.Usage::plus)
                .map(PaymentTerms.Usage::price)
                .or(() -> groups.stream()
                        .filter(each -> each.name().equals(group))
                        .findFirst()
                        .map(each -> each.status().hourlyPrice()));
    }

    public Optional<RollStatus> rollOf(@Nullable String group) {
        return rolls.stream().filter(roll -> roll.group().equals(group)).findFirst();
    }

    /** What keeps a node that is due from being replaced now. Its other reasons only keep it from being scaled down. */
    public List<Reason> holdsOn(NodeReport node) {
        List<Reason> due = node.due();
        if (due.isEmpty()) {
            return List.of();
        }
        List<ReasonCode> ofRoll = rollOf(node.group()).stream()
                .flatMap(roll -> roll.holds().stream())
                .map(Reason::code)
                .toList();
        return node.reasons().stream()
                .filter(reason -> !due.contains(reason) && (node.isAboutRoll(reason) || ofRoll.contains(reason.code())))
                .toList();
    }

    /** Why nodes should be replaced, ranked by the number of nodes. */
    public List<Cause> causesOfReplacing() {
        return rank(nodes.due(), NodeReport::due);
    }

    /** What holds the nodes that should be replaced, ranked likewise. */
    public List<Cause> holdsOnReplacing() {
        return rank(nodes.due(), this::holdsOn);
    }

    public List<Action> actions(Action.Kind kind) {
        return actions.stream().filter(action -> action.kind() == kind).toList();
    }

    /** The number of nodes that the scan requested, plus the instances that it terminated. */
    public long instancesChanged() {
        return actions.stream()
                .filter(action -> SIZE_CHANGES.contains(action.kind()))
                .mapToLong(Action::count)
                .sum();
    }

    public static boolean isFailure(Action action) {
        return isFailedCloudCall(action) || action.kind() == Action.Kind.REMOVAL_ABANDONED;
    }

    public static boolean isFailedCloudCall(Action action) {
        return action.kind() == Action.Kind.GROWTH_FAILED || action.kind() == Action.Kind.TERMINATION_FAILED;
    }

    /** Why the nodes with this standing are not removed now, ranked by the number of nodes. */
    public List<Cause> causesOf(Standing standing) {
        return rank(nodes.with(standing), NodeReport::obstacles);
    }

    private List<Cause> rank(List<NodeReport> some, Function<NodeReport, List<Reason>> reasonsOf) {
        Map<String, List<Reason>> reasons = new LinkedHashMap<>();
        some.forEach(node -> reasons.put(node.name(), reasonsOf.apply(node)));
        return Cause.rank(
                reasons,
                reason -> podOf(reason)
                        .map(pod -> Workload.of(pod).toString())
                        .orElse(reason.object() == null ? "" : reason.object()));
    }

    /** The pod that a reason is about, if any. */
    public Optional<Pod> podOf(Reason reason) {
        return reason.object() == null ? Optional.empty() : pod(reason.object());
    }

    /** Finds {@code namespace/name} by binary search, because an index of all pods would be larger than the report. */
    public Optional<Pod> pod(String key) {
        int slash = key.indexOf('/');
        if (slash < 0) {
            return Optional.empty();
        }
        String namespace = key.substring(0, slash);
        String name = key.substring(slash + 1);
        int low = 0;
        int high = cluster.pods().size() - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            Pod pod = cluster.pods().get(middle);
            int order = pod.namespace().equals(namespace)
                    ? pod.name().compareTo(name)
                    : pod.namespace().compareTo(namespace);
            if (order == 0) {
                return Optional.of(pod);
            }
            if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return Optional.empty();
    }
}
