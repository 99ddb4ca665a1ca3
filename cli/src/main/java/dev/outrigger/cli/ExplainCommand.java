package dev.outrigger.cli;

import dev.outrigger.cli.history.GoneExplanation;
import dev.outrigger.cli.text.GroupExplanation;
import dev.outrigger.cli.text.NodeExplanation;
import dev.outrigger.cli.text.Phrases;
import dev.outrigger.cli.text.PodExplanation;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Report;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "explain",
        description = {
            "Gives every reason for a node's or pod's verdict, or shows what a group's next node will be.",
            "With --state, it reads the history for a node or pod that is gone."
        },
        footer = {
            "  outrigger explain node/ip-10-0-3-17.ec2.internal",
            "  outrigger explain pod/shop/web-1",
            "  outrigger explain group/general"
        })
final class ExplainCommand extends Subcommand {
    private static final Pattern SUBJECT =
            Pattern.compile("(?is)nodes?/(?<node>.+)|groups?/(?<group>.+)|pods?/(?<pod>[^/]+/.+)");
    private static final int MAX_SUGGESTIONS = 3;

    @Parameters(paramLabel = "SUBJECT", description = "node/NAME, pod/NAMESPACE/NAME or group/NAME.")
    String subject = "";

    @Mixin
    Planner planner = new Planner();

    @Override
    int run(Console console) {
        Matcher parts = SUBJECT.matcher(subject);
        if (!parts.matches()) {
            throw new BadInputException("'" + subject + "' is neither node/NAME nor pod/NAMESPACE/NAME nor group/NAME");
        }
        Report report = planner.plan(console).scan().report();
        if (explainsFromHistory(console, report, parts)) {
            return DONE;
        }
        if (parts.group("node") != null) {
            NodeExplanation.print(console.screen(), report, node(report, parts.group("node")));
        } else if (parts.group("group") != null) {
            GroupReport group = group(report, parts.group("group"));
            GroupExplanation.print(console.screen(), group, report.rollOf(group.name()));
        } else {
            PodExplanation.print(console.screen(), report, pod(report, parts.group("pod")));
        }
        return DONE;
    }

    private boolean explainsFromHistory(Console console, Report report, Matcher parts) {
        String node = parts.group("node");
        String pod = parts.group("pod");
        boolean gone = node != null
                ? report.nodes().named(node).isEmpty()
                : pod != null && report.pod(pod).isEmpty();
        if (!gone || planner.flags.state == null) {
            return false;
        }
        StoredHistory history = new PeriodFlags().open(planner.flags);
        boolean known = node != null
                ? GoneExplanation.ofNode(console.screen(), node, history.reader(), history.period())
                : GoneExplanation.ofPod(console.screen(), pod, history.reader(), history.period());
        history.notices().forEach(console::notice);
        if (!known) {
            console.notice("The history has no record of it " + Phrases.period(history.period()) + ".");
        }
        return known;
    }

    private static NodeReport node(Report report, String name) {
        return report.nodes()
                .named(name)
                .orElseThrow(() ->
                        notFound("node", name, report.cluster().nodes().stream().map(Node::name)));
    }

    private static GroupReport group(Report report, String name) {
        return report.groups().stream()
                .filter(group -> group.name().equals(name))
                .findFirst()
                .orElseThrow(
                        () -> notFound("group", name, report.groups().stream().map(GroupReport::name)));
    }

    private static Pod pod(Report report, String key) {
        return report.pod(key)
                .orElseThrow(() ->
                        notFound("pod", key, report.cluster().pods().stream().map(Pod::key)));
    }

    private static BadInputException notFound(String kind, String wanted, Stream<String> known) {
        String name = wanted.substring(wanted.lastIndexOf('/') + 1);
        List<String> alike = known.filter(candidate -> candidate.contains(name)).toList();
        return new BadInputException("the cluster has no " + kind + " '" + wanted + "'"
                + (alike.isEmpty() ? "" : "; it has " + Phrases.some(alike, MAX_SUGGESTIONS)));
    }
}
