package dev.outrigger.cli.text;

import static dev.outrigger.engine.explain.Words.percent;

import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.cli.terminal.Table;
import dev.outrigger.cli.terminal.Text;
import dev.outrigger.cli.terminal.Tone;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.Utilization;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Quantity;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Workload;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.report.Standing;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Explains why one node is kept or removed, with its utilization figures. */
public final class NodeExplanation {
    private NodeExplanation() {}

    public static void print(Screen screen, Report report, NodeReport node) {
        Standing standing = node.standing();
        screen.paragraph(Tone.STRONG.of("Node " + node.name() + " "), Formats.tone(standing), outcome(node));
        report.groups().stream()
                .map(GroupReport::status)
                .filter(group -> group.name().equals(node.group()))
                .forEach(group -> screen.paragraph(
                        0,
                        Tone.PLAIN,
                        "Its group, " + group.name() + ", has size " + group.target() + ", minimum " + group.min()
                                + " and maximum " + group.max() + "."));
        if (!node.node().ready()) {
            screen.paragraph(
                    0,
                    Tone.BAD,
                    "It has been unready since " + Phrases.when(node.node().readinessSince(), report.now()) + ".");
        }
        Instant due = node.dueAt();
        if (due != null && standing == Standing.UNNEEDED) {
            Instant now = report.now();
            screen.paragraph(
                    0,
                    Tone.PLAIN,
                    "Its timer " + (due.isAfter(now) ? "expires" : "expired") + " at " + Phrases.when(due, now) + ".");
        }
        report.rollOf(node.group())
                .filter(roll -> !node.due().isEmpty())
                .ifPresent(roll -> screen.paragraph(0, Tone.PLAIN, "The group has " + roll.describe() + "."));
        section(screen, "Why it is due for replacement", node.due());
        section(screen, "What holds its replacement", report.holdsOn(node));
        section(screen, headingOfOthers(node), Obstacles.others(report, node));
        section(screen, "What its replacement waits for", Obstacles.ofReplacing(report, node));
        Obstacles.steering(node).ifPresent(steering -> {
            screen.heading("Meanwhile");
            screen.paragraph(Text.of("  ").then(Tone.GOOD, "Steered  "), Tone.PLAIN, steering.message());
        });
        requests(screen, node);
        pods(screen, report, node);
    }

    private static void section(Screen screen, String heading, List<Reason> reasons) {
        if (!reasons.isEmpty()) {
            screen.heading(heading);
            Formats.reasons(screen, 2, reasons);
        }
    }

    private static String headingOfOthers(NodeReport node) {
        if (node.due().isEmpty()) {
            return "Why";
        }
        return node.replacedFor() != null || node.standing() == Standing.LEAVING
                ? "Where it stands"
                : "As for scale-down";
    }

    private static String outcome(NodeReport node) {
        Standing standing = node.standing();
        if (!node.due().isEmpty() && (standing == Standing.BLOCKED || standing == Standing.BUSY)) {
            return "is due for replacement, and stays for now.";
        }
        return switch (standing) {
            case REMOVE -> "is due for removal: a scan would start it now.";
            case REMOVING -> "is being removed.";
            case REPLACING -> "is being replaced: its drain begins once its pods have somewhere to go.";
            case LEAVING -> "is being taken away by the cloud or another controller, so its pods get room elsewhere.";
            case UNNEEDED -> "is unneeded, and can be removed once its wait is over.";
            case BLOCKED -> "stays: it is blocked.";
            case STARTING -> "stays: it is still starting.";
            case BUSY -> "stays: its pods request too much of it.";
            case UNMANAGED -> "stays: it is in no managed group.";
        };
    }

    private static void requests(Screen screen, NodeReport node) {
        Utilization use = node.utilization();
        screen.heading("Requests (actual use does not count)");
        Table table =
                new Table("RESOURCE", ">REQUESTED", ">ALLOCATABLE", "SHARE", "OF WHICH DAEMONSET AND STATIC PODS");
        Stream.of(Resources.CPU, Resources.MEMORY, use.resource()).distinct().forEach(resource -> {
            long allocatable = use.allocatable().get(resource);
            long requested = use.requested().get(resource);
            long daemons = use.byDaemons().get(resource);
            table.row(
                    Text.of(resource),
                    Text.of(Quantity.format(resource, requested)),
                    Text.of(Quantity.format(resource, allocatable)),
                    Formats.bar(screen, share(requested, allocatable)),
                    Text.of(Quantity.format(resource, daemons) + " (" + percent(share(daemons, allocatable))
                            + " of allocatable)"));
        });
        table.print(screen);
        double whole =
                share(use.requested().get(use.resource()), use.allocatable().get(use.resource()));
        String measure =
                percent(whole).equals(percent(use.share())) ? "" : ", without the pods that the settings ignore,";
        screen.paragraph(
                2,
                Tone.PLAIN,
                "Utilization is measured by " + use.resource() + ": " + percent(use.share()) + measure + " is "
                        + (use.isBelowThreshold() ? "below" : "not below") + " the threshold of "
                        + percent(use.threshold()) + ".");
    }

    private static void pods(Screen screen, Report report, NodeReport node) {
        String deciding = node.utilization().resource();
        List<Pod> pods = report.cluster().pods().stream()
                .filter(pod -> node.name().equals(pod.nodeName()) && !pod.isFinished())
                .sorted(Comparator.comparing(Pod::belongsToNode)
                        .thenComparing(pod -> -pod.shape().requests().get(deciding)))
                .toList();
        if (pods.isEmpty()) {
            return;
        }
        screen.heading("Pods, largest first");
        Table table = new Table("POD", "OWNER", ">CPU", ">MEMORY", "");
        for (Pod pod : pods) {
            table.row(
                    Text.of(pod.key()),
                    Text.of(pod.controller() == null ? "none" : Workload.of(pod).kind()),
                    Text.of(Quantity.format(
                            Resources.CPU, pod.shape().requests().cpu())),
                    Text.of(Quantity.format(
                            Resources.MEMORY, pod.shape().requests().memory())),
                    note(pod, node));
        }
        table.print(screen);
    }

    private static Text note(Pod pod, NodeReport node) {
        String codes = node.reasonsAbout(pod).stream()
                .map(reason -> reason.code().code())
                .distinct()
                .collect(Collectors.joining(", "));
        if (!codes.isEmpty()) {
            return Tone.WARNING.of(codes);
        }
        return Tone.FAINT.of(
                pod.isTerminating() ? "terminating" : pod.belongsToNode() ? "terminates with the node" : "");
    }

    private static double share(long part, long whole) {
        return whole == 0 ? 0 : (double) part / (double) whole;
    }
}
