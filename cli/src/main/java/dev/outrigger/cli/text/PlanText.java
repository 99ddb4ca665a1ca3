package dev.outrigger.cli.text;

import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.cli.terminal.Table;
import dev.outrigger.cli.terminal.Text;
import dev.outrigger.cli.terminal.Tone;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Pods;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.report.Standing;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.ScanResult;
import java.util.List;

/** The text of {@code plan} and {@code scan}. Its length grows with the cluster only under {@code --all}. */
public final class PlanText {
    private static final int MAX_ROLLS = 20;

    private PlanText() {}

    public static void print(Screen screen, ScanResult.Completed scan, Settings settings, boolean all) {
        Report report = scan.report();
        Excerpt excerpt = new Excerpt(screen, all);
        CauseList causes = new CauseList(screen, excerpt);

        screen.paragraph(0, Tone.PLAIN, Summary.cluster(report));
        screen.paragraph(0, Tone.STRONG, Summary.decision(report));
        Summary.outlook(report).forEach(sentence -> screen.paragraph(0, Tone.PLAIN, sentence));
        report.notices(ReasonCode.POOL_WOULD_SAVE).stream()
                .map(Reason::message)
                .forEach(estimate -> screen.paragraph(
                        0, Tone.PLAIN, Character.toUpperCase(estimate.charAt(0)) + estimate.substring(1) + "."));
        if (!report.warnings().isEmpty()) {
            screen.heading("Needs attention");
            Formats.reasons(screen, 2, report.warnings());
        }
        boolean inferred = settings.get(ProviderOptions.PROVIDER) == ProviderName.STATIC
                && settings.get(ProviderOptions.NODE_GROUPS).isEmpty()
                && settings.get(ProviderOptions.NODE_POOLS).isEmpty();
        GroupTable.print(screen, inferred ? "Groups, inferred from node labels" : "Groups", report, excerpt);
        if (scan.mode() == Mode.ACT) {
            ActionList.done(screen, report.actions(), excerpt);
        } else {
            ActionList.planned(screen, report.changes(), excerpt);
        }
        pendingPods(screen, report, causes);
        dueNodes(screen, report, causes, excerpt);
        causes.ofNodes("Why under-used nodes stay", report);
        causes.ofWaits("What unneeded nodes wait for", report.causesOf(Standing.UNNEEDED));
        NodeTable.print(screen, report, excerpt);
        nextSteps(screen, report, excerpt);
    }

    private static void pendingPods(Screen screen, Report report, CauseList causes) {
        if (report.pendingPods().all().isEmpty()) {
            return;
        }
        screen.heading("Pending pods");
        Pods decided = Obstacles.decidedPods(report);
        for (PodDecision.Verdict verdict : PodDecision.Verdict.values()) {
            List<PodDecision> pods = decided.with(verdict);
            if (!pods.isEmpty()) {
                causes.count(pods.size(), "pod", Text.of(PodExplanation.outcome(pods.get(0))));
            }
        }
        int deferred = Obstacles.deferredPods(report).size();
        if (deferred > 0) {
            causes.count(deferred, "pod", Text.of(PodExplanation.DEFERRED));
        }
        causes.ofPods(
                Obstacles.isScaleUpPaused(report) ? "Why they get no node" : "Why no group can run them",
                decided.causesOf(PodDecision.Verdict.NO_GROUP));
        causes.ofPods("Why pods are ignored", decided.causesOf(PodDecision.Verdict.IGNORED));
    }

    private static void dueNodes(Screen screen, Report report, CauseList causes, Excerpt excerpt) {
        causes.ofWaits("Why nodes are due for replacement", report.causesOfReplacing());
        causes.ofHolds("What holds their replacement", report.holdsOnReplacing());
        if (!report.rolls().isEmpty()) {
            screen.heading("Rolls");
            List<RollStatus> shown = excerpt.first(MAX_ROLLS, report.rolls());
            shown.forEach(roll -> screen.paragraph(2, Tone.PLAIN, Phrases.roll(roll)));
            excerpt.rest(2, shown, report.rolls(), "roll");
        }
    }

    private static void nextSteps(Screen screen, Report report, Excerpt excerpt) {
        List<NodeReport> blocked = report.nodes().with(Standing.BLOCKED);
        List<PodDecision> unschedulable = Obstacles.decidedPods(report).with(PodDecision.Verdict.NO_GROUP);
        if (blocked.isEmpty() && unschedulable.isEmpty() && !excerpt.hasCut()) {
            return;
        }
        screen.heading("Next, with the same flags");
        Table steps = new Table("", "");
        if (!blocked.isEmpty()) {
            steps.row(
                    Tone.ACCENT.of("outrigger explain node/" + blocked.get(0).name()),
                    Text.of("every cause, with its figures"));
            steps.row(Tone.ACCENT.of("outrigger fix"), Text.of("manifests that unblock nodes"));
        }
        if (!unschedulable.isEmpty()) {
            steps.row(
                    Tone.ACCENT.of("outrigger explain pod/"
                            + unschedulable.get(0).pod().key()),
                    Text.of("why, group by group"));
        }
        if (excerpt.hasCut()) {
            steps.row(
                    Tone.ACCENT.of("outrigger plan --all"),
                    Text.of("all " + Phrases.count(report.nodes().size(), "node") + ", with nothing left out"));
        }
        steps.print(screen);
    }
}
