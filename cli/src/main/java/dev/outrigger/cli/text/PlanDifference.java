package dev.outrigger.cli.text;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.report.Changes;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.runtime.JsonReport;
import dev.outrigger.runtime.StateMapper;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What two configurations decide differently for one cluster at one time. */
public record PlanDifference(String firstName, Report first, String secondName, Report second) {

    /** A group, a node or a pod, with its outcome under each. */
    private record Difference(String name, String first, String second) {}

    private record Part(String key, String title, String column, Function<Report, Map<String, String>> outcomes) {}

    private static final List<Part> PARTS = List.of(
            new Part("nodeGroups", "Groups", "Group", PlanDifference::groups),
            new Part("nodes", "Nodes", "Node", PlanDifference::nodes),
            new Part("pendingPods", "Pending pods", "Pod", PlanDifference::pods));

    public Sheet sheet() {
        List<Sheet.Section> sections = PARTS.stream()
                .map(part -> new Sheet.Section(
                        part.title(),
                        "",
                        List.of(part.column(), "First", "Second"),
                        differences(part).stream()
                                .map(each -> Sheet.Row.of(each.name(), each.first(), each.second()))
                                .toList()))
                .filter(section -> !section.rows().isEmpty())
                .toList();
        return new Sheet(
                "two configurations",
                sections.isEmpty()
                        ? "Both configurations decide the same now"
                        : "The configurations decide differently now",
                List.of(
                        "First (" + firstName + "). " + summary(first),
                        "Second (" + secondName + "). " + summary(second)),
                List.of(),
                List.of(),
                sections);
    }

    public void writeJson(Writer out) {
        JsonMapper mapper = StateMapper.create();
        ObjectNode json = mapper.createObjectNode();
        json.putObject("first")
                .put("config", firstName)
                .put("hourlyChange", hourlyChange(first).orElse(null));
        json.putObject("second")
                .put("config", secondName)
                .put("hourlyChange", hourlyChange(second).orElse(null));
        PARTS.forEach(part -> json.putPOJO(part.key(), differences(part)));
        JsonReport.write(out, mapper, json);
    }

    private List<Difference> differences(Part part) {
        Map<String, String> ofFirst = part.outcomes().apply(first);
        Map<String, String> ofSecond = part.outcomes().apply(second);
        return Stream.concat(ofFirst.keySet().stream(), ofSecond.keySet().stream())
                .distinct()
                .sorted()
                .map(name -> new Difference(
                        name, ofFirst.getOrDefault(name, "not managed"), ofSecond.getOrDefault(name, "not managed")))
                .filter(each -> !each.first().equals(each.second()))
                .toList();
    }

    private static String inWords(double hourlyChange) {
        return hourlyChange == 0
                ? "stays the same."
                : (hourlyChange < 0 ? "falls" : "rises") + " by " + Phrases.price(Math.abs(hourlyChange)) + " an hour.";
    }

    private static String summary(Report report) {
        return Summary.decision(report)
                + hourlyChange(report)
                        .map(change -> " With all that is planned or unneeded, the cost " + inWords(change))
                        .orElse("");
    }

    /** At list prices, once the new nodes run, the unneeded ones are gone and the replacements are made. Empty if a price is unknown. */
    private static Optional<Double> hourlyChange(Report report) {
        Set<String> replaced = report.changes().consolidations().stream()
                .flatMap(each -> each.remove().stream())
                .collect(Collectors.toSet());
        double change = -report.changes().consolidations().stream()
                .mapToDouble(Changes.NodeReplacement::hourlySaving)
                .sum();
        for (NodeReport node : report.nodes().removable()) {
            change -= replaced.contains(node.name())
                    ? 0
                    : report.costs().hourlyByNode().getOrDefault(node.name(), Double.NaN);
        }
        for (GroupReport group : report.groups()) {
            int added = report.changes().nodesAddedTo(group.name());
            change +=
                    added == 0 ? 0 : added * report.priceOfNewNode(group.name()).orElse(Double.NaN);
        }
        return Double.isNaN(change) ? Optional.empty() : Optional.of(Math.round(change * 1e6) / 1e6);
    }

    private static Map<String, String> groups(Report report) {
        return report.groups().stream()
                .collect(Collectors.toMap(
                        GroupReport::name,
                        group -> "size " + group.plannedTarget()
                                + report.changes().launches().stream()
                                        .filter(launch -> launch.pool().equals(group.name()))
                                        .map(launch -> ", +" + launch.count() + " " + launch.offering())
                                        .collect(Collectors.joining())));
    }

    private static Map<String, String> nodes(Report report) {
        Set<String> replaced = report.changes().replacements().stream()
                .flatMap(each -> each.remove().stream())
                .collect(Collectors.toSet());
        return report.nodes().all().stream()
                .collect(Collectors.toMap(
                        NodeReport::name,
                        node -> replaced.contains(node.name())
                                ? "replace"
                                : Words.spelling(node.verdict())
                                        + (node.verdict() == NodeDecision.Verdict.KEEP
                                                ? " (" + String.join(", ", node.codes()) + ")"
                                                : node.dueAt() != null
                                                                && node.verdict() == NodeDecision.Verdict.UNNEEDED
                                                        ? ", due " + Phrases.time(node.dueAt())
                                                        : "")));
    }

    private static Map<String, String> pods(Report report) {
        return report.pendingPods().all().stream()
                .collect(Collectors.toMap(
                        pod -> pod.pod().key(),
                        pod -> Words.spelling(pod.verdict()) + (pod.group() == null ? "" : " in " + pod.group()),
                        (one, repeat) -> one));
    }
}
