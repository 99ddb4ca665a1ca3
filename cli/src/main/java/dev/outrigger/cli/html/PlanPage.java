package dev.outrigger.cli.html;

import static dev.outrigger.cli.text.Phrases.count;
import static dev.outrigger.cli.text.Phrases.number;
import static dev.outrigger.cli.text.Phrases.percent;

import dev.outrigger.cli.text.Obstacles;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.cli.text.Summary;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Quantity;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.report.Cause;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Nodes;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.report.RequestShare;
import dev.outrigger.engine.report.Standing;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A report as one self-contained HTML page. The template escapes every value; the script adds no markup. */
public final class PlanPage {
    private static final int MAX_SOURCES = 5;
    private static final int MAX_CAPTION_LENGTH = 16;

    /** Above this many nodes, tiles are too small for names. */
    private static final int MAX_NAMED_TILES = 120;

    record Page(
            String style,
            String script,
            String time,
            String cluster,
            String decision,
            List<String> outlook,
            List<Reason> notices,
            List<Filter> filters,
            List<Group> groups,
            List<Ranking> rankings,
            boolean dense) {}

    record Filter(String standing, String label, String count) {}

    record Group(String name, String facts, String change, String roll, List<Reason> reasons, List<Tile> tiles) {}

    record Tile(
            String name,
            String caption,
            String standing,
            String label,
            int cpu,
            int memory,
            boolean due,
            String codes,
            List<String> facts,
            List<Reason> reasons,
            String labels) {}

    /** {@code filters} is set for causes that are about nodes, which can filter the tiles. */
    record Ranking(String title, boolean filters, List<Ranked> causes) {}

    record Ranked(
            String code,
            String summary,
            String count,
            String cost,
            int width,
            List<Source> sources,
            String rest,
            String fix) {}

    record Source(String name, String count, String cost, String message) {}

    private PlanPage() {}

    public static void write(Writer out, Report report) {
        Page page = new Page(
                Templates.resource("plan.css"),
                Templates.resource("plan.js"),
                Phrases.time(report.now()),
                Summary.cluster(report),
                Summary.decision(report),
                Summary.outlook(report),
                report.notices(),
                filters(report),
                groups(report),
                rankings(report),
                report.nodes().size() > MAX_NAMED_TILES);
        Templates.fill("plan.mustache", page, out);
    }

    private static List<Filter> filters(Report report) {
        return Arrays.stream(Standing.values())
                .filter(standing -> !report.nodes().with(standing).isEmpty())
                .map(standing -> new Filter(
                        Phrases.of(standing),
                        Phrases.label(standing),
                        number(report.nodes().with(standing).size())))
                .toList();
    }

    private static List<Group> groups(Report report) {
        List<Group> groups = new ArrayList<>();
        for (GroupReport group : report.groups()) {
            GroupStatus status = group.status();
            RequestShare requested = group.nodes().requestShare();
            List<String> names =
                    group.nodes().all().stream().map(NodeReport::name).toList();
            String facts =
                    "size " + number(status.target()) + " (" + number(status.min()) + " to " + number(status.max())
                            + ") · CPU " + percent(requested.cpu()) + " · memory " + percent(requested.memory())
                            + (status.onOrder() > 0 ? " · " + number(status.onOrder()) + " launching" : "") + " · "
                            + (report.costs().unpricedGroups().contains(group.name())
                                    ? "price unknown"
                                    : Phrases.cost(report.costs(), names).orElseThrow());
            String change = group.changesSize() ? number(status.target()) + " → " + number(group.plannedTarget()) : "";
            String roll = report.rollOf(group.name()).map(RollStatus::describe).orElse("");
            groups.add(new Group(group.name(), facts, change, roll, status.reasons(), tiles(report, group.nodes())));
        }
        Nodes others = report.nodes().inNoGroup();
        if (others.size() > 0) {
            groups.add(
                    new Group("In no group", count(others.size(), "node"), "", "", List.of(), tiles(report, others)));
        }
        return groups;
    }

    private static List<Tile> tiles(Report report, Nodes nodes) {
        return nodes.byStanding().values().stream()
                .flatMap(List::stream)
                .map(node -> tile(report, node))
                .toList();
    }

    private static Tile tile(Report report, NodeReport node) {
        RequestShare requested = node.requestShare();
        List<String> facts = new ArrayList<>();
        Stream.of(Resources.CPU, Resources.MEMORY, node.utilization().resource())
                .distinct()
                .forEach(resource -> facts.add(resource + ": "
                        + Quantity.format(
                                resource, node.utilization().requested().get(resource)) + " of "
                        + Quantity.format(
                                resource, node.utilization().allocatable().get(resource)) + " requested"));
        facts.add(count(node.utilization().pods(), "pod") + " to move"
                + (node.node().ready() ? "" : "; not ready"));
        if (node.dueAt() != null && node.replacedFor() == null) {
            facts.add("timer expires " + Phrases.when(node.dueAt(), report.now()));
        }
        Obstacles.steering(node).ifPresent(steering -> facts.add(steering.message()));
        Standing standing = node.standing();
        return new Tile(
                node.name(),
                caption(node.name()),
                Phrases.of(standing),
                Phrases.label(standing),
                Math.min(100, Phrases.percentage(requested.cpu())),
                Math.min(100, Phrases.percentage(requested.memory())),
                !node.due().isEmpty(),
                String.join(" ", node.codes()),
                facts,
                Lists.join(
                        Lists.join(node.due(), report.holdsOn(node)),
                        Obstacles.others(report, node),
                        Obstacles.ofReplacing(report, node)),
                node.node().labels().toString().replace(",", ", "));
    }

    /** Keeps the end of the host name, which is where node names differ. */
    private static String caption(String name) {
        String host = name.split("\\.(?=[a-z])", 2)[0];
        return host.length() <= MAX_CAPTION_LENGTH
                ? host
                : "…" + host.substring(host.length() - MAX_CAPTION_LENGTH + 1);
    }

    private static List<Ranking> rankings(Report report) {
        Function<List<String>, String> noCost = affected -> "";
        return Stream.of(
                        ranking("Why nodes are due for replacement", "node", report.causesOfReplacing(), noCost),
                        ranking("What holds their replacement", "node", report.holdsOnReplacing(), noCost),
                        ranking(
                                "Why under-used nodes stay",
                                "node",
                                report.causesOf(Standing.BLOCKED),
                                nodes -> Phrases.cost(report.costs(), nodes).orElse("")),
                        ranking(
                                Obstacles.isScaleUpPaused(report)
                                        ? "Why pending pods get no node"
                                        : "Why no group can run pending pods",
                                "pod",
                                Obstacles.decidedPods(report).causesOf(PodDecision.Verdict.NO_GROUP),
                                noCost),
                        ranking(
                                "Why pending pods are ignored",
                                "pod",
                                report.pendingPods().causesOf(PodDecision.Verdict.IGNORED),
                                noCost))
                .filter(ranking -> !ranking.causes().isEmpty())
                .toList();
    }

    private static Ranking ranking(String title, String noun, List<Cause> causes, Function<List<String>, String> cost) {
        boolean ofNodes = noun.equals("node");
        List<Ranked> ranked = new ArrayList<>();
        for (Cause cause : causes) {
            List<Source> sources = cause.sources().stream()
                    .limit(MAX_SOURCES)
                    .map(source -> new Source(
                            ofNodes ? source.name() : Phrases.some(source.affected(), 1),
                            count(source.affected().size(), noun),
                            cost.apply(source.affected()),
                            ofNodes ? source.sample().message() : Phrases.phrase(source.sample())))
                    .toList();
            int rest = cause.sources().size() - sources.size();
            ranked.add(new Ranked(
                    cause.code().code(),
                    cause.code().summary(),
                    count(cause.affected().size(), noun),
                    cost.apply(cause.affected()),
                    100 * cause.affected().size() / causes.get(0).affected().size(),
                    sources,
                    rest == 0 ? "" : "and " + number(rest) + " more",
                    cause.fix()));
        }
        return new Ranking(title, ofNodes, ranked);
    }
}
