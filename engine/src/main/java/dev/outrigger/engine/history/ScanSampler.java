package dev.outrigger.engine.history;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cluster.ListPrices;
import dev.outrigger.engine.cluster.Spend;
import dev.outrigger.engine.config.PaymentTerms;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.history.Series.Kind;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.model.Workload;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.report.Standing;
import dev.outrigger.engine.state.Cadence;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Takes the full {@link Sample} of a scan. */
final class ScanSampler {
    static final String REMOVE = "remove";
    static final String UNNEEDED = "unneeded";

    /** The name under which a node that is being drained or taken away counts as idle. */
    static final String BEING_REMOVED = "BeingRemoved";

    /** Rounding keeps a sum from changing in its last bits, which would be stored as a change. */
    private static final double PRECISION = 1e7;

    private final FinishedScan scan;
    private final Report report;
    private final GroupCosts costs;
    private final Map<Series, Double> values = new LinkedHashMap<>();

    ScanSampler(FinishedScan scan) {
        this.scan = scan;
        report = scan.report();
        costs = new GroupCosts(scan);
    }

    Sample sample() {
        Map<String, List<Pod>> podsByNode = report.cluster().pods().stream()
                .filter(pod -> pod.nodeName() != null && !pod.isFinished())
                .collect(Collectors.groupingBy(Pod::nodeName));
        Map<String, Double> unregistered = new HashMap<>(costs.paid());
        for (NodeReport node : report.nodes().all()) {
            String group = Objects.requireNonNullElse(node.group(), Spend.OTHER_NODES);
            Double price = costs.listPrice(node.name());
            List<Pod> pods = podsByNode.getOrDefault(node.name(), List.of());
            double paid = costs.paidFor(node.name(), group);
            share(paid, node, pods);
            unregistered.merge(group, -paid, Double::sum);
            if (price != null
                    || (costs.of(group).unpriced() > 0
                            && !node.node().isVirtual()
                            && (node.group() != null || !node.node().hasTaint(WellKnownTaints.TO_BE_DELETED)))) {
                values.put(
                        new Series(Kind.NODE, node.name(), group), Objects.requireNonNullElse(price, Series.NO_PRICE));
            }
            if (node.group() != null || price != null) {
                pods.forEach(this::countDemand);
            }
        }
        costs.paid().forEach((group, paid) -> {
            add(Kind.INSTANCES, group, costs.of(group).count());
            add(Kind.UNPRICED, group, costs.of(group).unpriced());
            add(Kind.COST, group, paid);
            add(
                    Kind.IDLE,
                    costs.of(group).count() > 0 ? ReasonCode.NODE_STARTING.code() : group,
                    unregistered.getOrDefault(group, 0.0));
        });
        report.pendingPods().all().stream()
                .filter(pod -> pod.verdict() != PodDecision.Verdict.IGNORED || isOnlyYoung(pod))
                .forEach(pod -> countDemand(pod.pod()));
        add(Kind.PENDING, "", report.pendingPods().needingNodes().size());
        report.groups().forEach(this::scheduleSaving);
        if (!scan.acted()) {
            opinions();
        }
        values.replaceAll((series, value) -> Math.round(value * PRECISION) / PRECISION);
        values.entrySet()
                .removeIf(value -> value.getValue() == 0 && value.getKey().kind() != Kind.NODE);
        return new Sample(report.now(), Cadence.longestGap(scan.inputs().settings()), true, values, List.of());
    }

    /** Divides a node's cost among its pods by what they request, and the rest among whatever keeps the node. */
    private void share(double paid, NodeReport node, List<Pod> pods) {
        double requested = pods.stream()
                .mapToDouble(pod -> ListPrices.estimate(pod.shape().requests()))
                .sum();
        double whole = Math.max(requested, ListPrices.estimate(node.node().allocatable()));
        double idle = paid;
        if (paid > 0 && whole > 0) {
            pods.forEach(pod -> add(
                    Kind.WORKLOAD,
                    nameOf(pod),
                    paid * ListPrices.estimate(pod.shape().requests()) / whole));
            idle = paid * (1 - requested / whole);
        }
        List<Series> holders = holdersOf(node);
        for (Series holder : holders) {
            values.merge(holder, idle / holders.size(), Double::sum);
        }
    }

    private List<Series> holdersOf(NodeReport node) {
        List<Series> obstacles = switch (node.standing()) {
            case BLOCKED, UNNEEDED ->
                node.obstacles().stream()
                        .map(reason -> new Series(
                                Kind.IDLE,
                                reason.code().code(),
                                node.standing() == Standing.BLOCKED ? sourceOf(reason) : ""))
                        .distinct()
                        .toList();
            case BUSY -> List.of(Series.of(Kind.IDLE, ReasonCode.NOT_UNDERUTILIZED.code()));
            case STARTING -> List.of(Series.of(Kind.IDLE, ReasonCode.NODE_STARTING.code()));
            case UNMANAGED -> List.of(Series.of(Kind.IDLE, ReasonCode.NOT_AUTOSCALED.code()));
            case REMOVE, REMOVING, REPLACING, LEAVING -> List.of();
        };
        return obstacles.isEmpty() ? List.of(Series.of(Kind.IDLE, BEING_REMOVED)) : obstacles;
    }

    private String sourceOf(Reason reason) {
        return report.podOf(reason).map(ScanSampler::nameOf).orElse(Objects.requireNonNullElse(reason.object(), ""));
    }

    /** A DaemonSet counts once, since a replay gives it a pod on each of its own nodes. */
    private void countDemand(Pod pod) {
        if (!pod.isTerminating()) {
            Series series =
                    new Series(Kind.DEMAND, nameOf(pod), PodDemand.of(pod).toString());
            values.merge(series, 1.0, pod.belongsToNode() ? Math::max : Double::sum);
        }
    }

    private static boolean isOnlyYoung(PodDecision pod) {
        return pod.reasons().stream().allMatch(reason -> reason.code() == ReasonCode.POD_TOO_YOUNG);
    }

    /** A static pod is named after its node, so each would be a workload of its own. */
    private static String nameOf(Pod pod) {
        String suffix = "-" + pod.nodeName();
        return pod.shape().mirror() && pod.key().endsWith(suffix)
                ? pod.key().substring(0, pod.key().length() - suffix.length())
                : Workload.of(pod).key();
    }

    /** Without its schedule a group would have its own minimum, and nodes for the pods that the schedule keeps pending. */
    private void scheduleSaving(GroupReport group) {
        GroupStatus status = group.status();
        NodeGroup configured = scan.inputs().groups().groups().stream()
                .filter(each -> each.name().equals(group.name()))
                .findFirst()
                .orElse(null);
        Double price = status.hourlyPrice();
        if (configured == null
                || price == null
                || (status.min() >= configured.min() && status.max() >= configured.max())) {
            return;
        }
        Resources waiting = report.pendingPods().all().stream()
                .filter(pod -> pod.reasons().stream()
                        .filter(reason -> reason.code() == ReasonCode.ASLEEP)
                        .findFirst()
                        .filter(first -> group.name().equals(first.object()))
                        .isPresent())
                .map(pod -> pod.pod().shape().requests())
                .reduce(Resources.NONE, Resources::plus);
        double forPods = status.template() == null || waiting.isEmpty()
                ? 0
                : Math.ceil(waiting.largestShareOf(status.template().allocatable()));
        int size = costs.of(group.name()).count();
        double without = Math.min(configured.max(), Math.max(configured.min(), size + forPods));
        add(
                Kind.SCHEDULE_SAVING,
                group.name(),
                new PaymentTerms(scan.inputs().settings())
                        .discounted(group.name(), Math.max(0, without - size) * price));
    }

    /** What an observer would do, for the comparison with the autoscaler that acts. */
    private void opinions() {
        add(Kind.OBSERVING, "", 1);
        Report own = report;
        if (!report.pendingPods().with(PodDecision.Verdict.FITS_UPCOMING).isEmpty()) {
            own = Report.of(scan.inputs().withoutOrders(scan.plan()));
        }
        for (GroupReport group : own.groups()) {
            int nodes = own.changes().nodesAddedTo(group.name());
            add(Kind.WOULD_ADD, group.name(), nodes);
            add(
                    Kind.WOULD_ADD_COST,
                    group.name(),
                    nodes == 0 ? 0 : nodes * own.priceOfNewNode(group.name()).orElse(0.0));
        }
        // Once the other autoscaler has begun to remove a node, the last verdict before that is the one to compare.
        report.nodes()
                .matching(node -> node.node().ready()
                        && !node.node().hasTaint(WellKnownTaints.TO_BE_DELETED)
                        && !node.codes().contains(ReasonCode.REMOVED_BY_OTHERS.code()))
                .forEach(node -> values.put(new Series(Kind.VERDICT, node.name(), verdictOf(node)), 1.0));
    }

    /** An observer's first removal never ends, so the others would wait for their turn for ever. Their timers decide. */
    private String verdictOf(NodeReport node) {
        if (node.verdict() == NodeDecision.Verdict.KEEP) {
            return node.codes().stream().findFirst().orElse(ReasonCode.NOT_UNDERUTILIZED.code());
        }
        return node.dueAt() == null || !node.dueAt().isAfter(report.now()) ? REMOVE : UNNEEDED;
    }

    private void add(Kind kind, String name, double amount) {
        values.merge(Series.of(kind, name), amount, Double::sum);
    }
}
