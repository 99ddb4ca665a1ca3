package dev.outrigger.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.NodeCounts;
import dev.outrigger.engine.report.Nodes;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.report.Standing;
import dev.outrigger.kubernetes.access.Json;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** The status ConfigMap in the YAML format that Cluster Autoscaler has written since its version 1.30, with one more key: a group's {@code roll}. */
final class StatusConfigMap {
    private static final DateTimeFormatter GO_TIME = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd HH:mm:ss '+0000 UTC'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final Report report;

    StatusConfigMap(Report report) {
        this.report = report;
    }

    JsonNode named(String name) {
        ObjectNode configMap = Json.object().put("apiVersion", "v1").put("kind", "ConfigMap");
        configMap
                .putObject("metadata")
                .put("name", name)
                .putObject("annotations")
                .put("cluster-autoscaler.kubernetes.io/last-updated", GO_TIME.format(report.now()));
        DumperOptions style = new DumperOptions();
        style.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        configMap.putObject("data").put("status", new Yaml(style).dump(status()));
        return configMap;
    }

    private Map<String, Object> status() {
        Map<String, Object> health =
                probed("status", health(!report.outage()), "nodeCounts", nodeCounts(report.nodes(), report.groups()));
        Map<String, Object> scaleUp =
                probed("status", activity(report.groups().stream().anyMatch(GroupReport::isGrowing)));
        Map<String, Object> status = map(
                "time",
                GO_TIME.format(report.now()),
                "autoscalerStatus",
                report.halts().isEmpty()
                        ? "Running"
                        : report.notices(ReasonCode.PAUSED).isEmpty() ? "Halted" : "Paused",
                "message",
                report.halts().stream().map(Reason::message).collect(Collectors.joining("; ")),
                "clusterWide",
                map("health", health, "scaleUp", scaleUp, "scaleDown", scaleDown(report.nodes())),
                "nodeGroups",
                report.groups().stream().map(this::group).toList());
        status.remove("message", "");
        return status;
    }

    private Map<String, Object> group(GroupReport group) {
        Map<String, Object> health = probed(
                "status", health(group.isHealthy()),
                "nodeCounts", nodeCounts(group.nodes(), List.of(group)),
                "cloudProviderTarget", group.status().target() + group.added(),
                "minSize", group.status().min(),
                "maxSize", group.status().max());
        Map<String, Object> entry = map(
                "name",
                group.name(),
                "health",
                health,
                "scaleUp",
                scaleUp(group),
                "scaleDown",
                scaleDown(group.nodes()));
        report.rollOf(group.name()).ifPresent(roll -> entry.put("roll", roll(roll)));
        return entry;
    }

    private Map<String, Object> roll(RollStatus roll) {
        return probed(
                "status", !roll.halts().isEmpty() ? "Halted" : roll.inProgress() > 0 ? "InProgress" : "Due",
                "due", roll.due(),
                "drifted", roll.drifted(),
                "expired", roll.expired(),
                "faulty", roll.faulty(),
                "interrupted", roll.interrupted(),
                "inProgress", roll.inProgress(),
                "replaced", roll.replaced(),
                "reasons",
                        roll.holds().stream()
                                .map(hold -> map("code", hold.code().code(), "message", hold.message()))
                                .toList());
    }

    private Map<String, Object> scaleUp(GroupReport group) {
        String backoff = group.backoff();
        if (backoff != null) {
            Map<String, Object> info = map("errorCode", ReasonCode.GROUP_BACKOFF.code(), "errorMessage", backoff);
            return probed("status", "Backoff", "backoffInfo", info);
        }
        return probed("status", group.isHealthy() ? activity(group.isGrowing()) : "Unhealthy");
    }

    private Map<String, Object> scaleDown(Nodes nodes) {
        int candidates = nodes.with(Standing.UNNEEDED).size();
        return probed("status", candidates > 0 ? "CandidatesPresent" : "NoCandidates", "candidates", candidates);
    }

    private static Map<String, Object> nodeCounts(Nodes nodes, List<GroupReport> groups) {
        NodeCounts counts = NodeCounts.of(nodes, groups);
        return map(
                "registered",
                        map(
                                "total", nodes.size(),
                                "ready", counts.ready(),
                                "notStarted", counts.starting(),
                                "beingDeleted", counts.beingDeleted(),
                                "unready", map("total", counts.unready())),
                "longUnregistered", counts.longUnregistered(),
                "unregistered", counts.unregistered());
    }

    private static String health(boolean healthy) {
        return healthy ? "Healthy" : "Unhealthy";
    }

    private static String activity(boolean growing) {
        return growing ? "InProgress" : "NoActivity";
    }

    private Map<String, Object> probed(Object... keysAndValues) {
        Map<String, Object> condition = map(keysAndValues);
        condition.put(
                "lastProbeTime", report.now().truncatedTo(ChronoUnit.SECONDS).toString());
        return condition;
    }

    private static Map<String, Object> map(Object... keysAndValues) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (int index = 0; index < keysAndValues.length; index += 2) {
            map.put((String) keysAndValues[index], keysAndValues[index + 1]);
        }
        return map;
    }
}
