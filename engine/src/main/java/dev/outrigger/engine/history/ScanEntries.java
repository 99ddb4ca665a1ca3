package dev.outrigger.engine.history;

import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.ScaleUpCause;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Workload;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.Command;
import dev.outrigger.engine.state.Removal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Joins each action of a scan to its cause in the plan. */
final class ScanEntries {
    private static final int MOST_WORKLOADS = 50;
    private static final int MOST_POD_NAMES = 500;

    private static final Set<Action.Kind> OF_A_GROUP = EnumSet.of(
            Action.Kind.GREW, Action.Kind.GROWTH_FAILED, Action.Kind.CAPACITY_CANCELLED, Action.Kind.POSTPONED);

    private final FinishedScan scan;
    private final Report report;

    /** The command behind each removal, by node or instance. */
    private final Map<String, Command> commands = new HashMap<>();

    private @Nullable Map<String, List<Pod>> podsByNode;

    ScanEntries(FinishedScan scan) {
        this.scan = scan;
        report = scan.report();
        for (Command command : Lists.join(
                scan.plan().state().commands(),
                scan.plan().commands(),
                scan.state().commands())) {
            command.removals().forEach(removal -> commands.put(removal.subject(), command));
        }
    }

    List<Entry> all() {
        List<Entry> entries = new ArrayList<>();
        scan.plan().commands().stream()
                .filter(command -> !command.pendingRemovals().isEmpty() || command.hourlySaving() > 0)
                .filter(command -> scan.plan().permissions().allow(Permission.EXECUTE)
                        && !command.removals().isEmpty())
                .forEach(command -> entries.add(ofReplacement(command)));
        // A group's launches in several zones or of several types are one scale-up.
        report.actions().stream()
                .filter(action ->
                        OF_A_GROUP.contains(action.kind()) && action.subject().equals(action.group()))
                .collect(Collectors.groupingBy(
                        action -> List.of(action.group(), action.kind()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(actions -> entries.add(ofGroup(actions)));
        // A removal that waits is postponed by every scan, which would bury the rest. So would the DaemonSet pods of
        // each node.
        report.actions().stream()
                .filter(action -> !OF_A_GROUP.contains(action.kind()))
                .filter(action ->
                        report.pod(action.subject()).filter(Pod::belongsToNode).isEmpty())
                .forEach(action -> entries.add(ofNodeOrPod(action)));
        return entries;
    }

    private Entry ofReplacement(Command command) {
        List<String> nodes = command.removals().stream().map(Removal::subject).toList();
        return new Entry(
                report.now(),
                Entry.REPLACEMENT_STARTED,
                command.removals().get(0).pool(),
                null,
                null,
                null,
                Words.spelling(command.reason()),
                command.describeReplacement(),
                workloads(nodes.stream().flatMap(node -> podsOn(node).stream()).toList()),
                List.of(),
                List.of(),
                nodes,
                command.hourlySaving() > 0 ? Double.valueOf(command.hourlySaving()) : null);
    }

    private Entry ofGroup(List<Action> actions) {
        Action first = actions.get(0);
        String group = first.group();
        int count = actions.stream().mapToInt(Action::count).sum();
        int from = scan.plan().groups().stream()
                .filter(status -> status.name().equals(group))
                .mapToInt(GroupStatus::target)
                .sum();
        boolean changed = first.kind() == Action.Kind.GREW || first.kind() == Action.Kind.CAPACITY_CANCELLED;
        ScaleUpCause cause = scan.plan().causes().stream()
                .filter(each -> each.group().equals(group))
                .findFirst()
                .orElse(new ScaleUpCause(group, List.of(), List.of()));
        String reason = Lists.join(scan.plan().commands(), scan.plan().state().commands()).stream()
                .filter(command -> command.launchCounts().containsKey(group))
                .map(command -> Words.spelling(command.reason()))
                .findFirst()
                .orElse(null);
        return new Entry(
                time(first),
                Words.spelling(first.kind()),
                group,
                null,
                changed ? Integer.valueOf(from) : null,
                changed ? Integer.valueOf(first.kind() == Action.Kind.GREW ? from + count : from - count) : null,
                reason,
                actions.stream().map(Action::message).collect(Collectors.joining("; ")),
                workloads(cause.pods()),
                names(cause.pods()),
                cause.options(),
                List.of(),
                null);
    }

    private Entry ofNodeOrPod(Action action) {
        Optional<Pod> pod = report.pod(action.subject());
        // An eviction's pod may be newer than the scan's read of the cluster, and a surge is about a Deployment.
        boolean namespaced = action.kind() == Action.Kind.POD_EVICTED
                || action.kind() == Action.Kind.SURGE_STARTED
                || action.kind() == Action.Kind.SURGE_UNDONE;
        String node = namespaced ? pod.map(Pod::nodeName).orElse(null) : action.subject();
        Command command = node == null ? null : commands.get(node);
        List<Pod> pods = action.kind() == Action.Kind.DRAIN_STARTED
                ? podsOn(action.subject())
                : pod.stream().toList();
        return new Entry(
                time(action),
                Words.spelling(action.kind()),
                action.group(),
                node,
                null,
                null,
                command == null ? null : Words.spelling(command.reason()),
                (!namespaced ? "" : action.subject() + (action.kind() == Action.Kind.POD_EVICTED ? " was " : ": "))
                        + action.message()
                        + howFull(action),
                workloads(pods),
                action.kind() == Action.Kind.POD_EVICTED ? List.of(action.subject()) : List.of(),
                List.of(),
                List.of(),
                null);
    }

    private String howFull(Action action) {
        return action.kind() != Action.Kind.DRAIN_STARTED
                ? ""
                : report.nodes()
                        .named(action.subject())
                        .map(node -> "; pods request "
                                + Words.percent(node.utilization().share()) + " of its "
                                + node.utilization().resource())
                        .orElse("");
    }

    private List<Pod> podsOn(String node) {
        if (podsByNode == null) {
            podsByNode = report.cluster().pods().stream()
                    .filter(pod -> commands.containsKey(pod.nodeName()) && !pod.belongsToNode() && !pod.isFinished())
                    .collect(Collectors.groupingBy(Pod::nodeName));
        }
        return podsByNode.getOrDefault(node, List.of());
    }

    private static Instant time(Action action) {
        return action.at().truncatedTo(ChronoUnit.SECONDS);
    }

    private static List<Entry.WorkloadPods> workloads(List<Pod> pods) {
        return Workload.count(pods).stream()
                .limit(MOST_WORKLOADS)
                .map(count ->
                        new Entry.WorkloadPods(count.getKey(), count.getValue().intValue()))
                .toList();
    }

    private static List<String> names(List<Pod> pods) {
        return pods.stream().limit(MOST_POD_NAMES).map(Pod::key).sorted().toList();
    }
}
