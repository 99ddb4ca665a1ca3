package dev.outrigger.cli.fix;

import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.Workload;
import dev.outrigger.engine.report.Cause;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.report.Standing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What would unblock scale-down: the PodDisruptionBudgets (PDBs) that can be generated, and the manual fixes.
 *
 * @param before the nodes that can be removed now
 * @param after those that can be removed together once the PDBs are applied
 * @param eventually how many can be removed once the new PDBs have recovered between drains
 */
record Fixes(
        List<Proposal> proposals, List<Remaining> remaining, List<String> before, List<String> after, int eventually) {

    record Proposal(ProposedPdb pdb, List<String> affected) {}

    /** A cause that remains once the PDBs are applied. */
    record Remaining(ReasonCode code, Cause.Source source, ManualFix fix) {}

    static Fixes find(Report report, Function<Cluster, Report> replan) {
        PdbGenerator generator = new PdbGenerator(report.cluster());
        List<Proposal> proposals = new ArrayList<>();
        Map<String, ManualFix> withoutPdb = new HashMap<>();
        for (Cause.Source source : systemWorkloads(report)) {
            Pod pod = report.podOf(source.sample()).orElseThrow();
            PdbGenerator.Result result = generator.generate(Workload.of(pod));
            if (result instanceof PdbGenerator.Generated generated) {
                proposals.add(new Proposal(generated.pdb(), source.affected()));
            } else if (result instanceof PdbGenerator.Impossible impossible) {
                withoutPdb.put(
                        source.name(),
                        pod.controller() == null
                                ? ManualFix.allowPermanentEviction(pod)
                                : new ManualFix(
                                        "No PodDisruptionBudget is proposed, because " + impossible.why() + ".", ""));
            }
        }
        Report after = with(report, proposals, ProposedPdb::predicted, replan);
        Report eventually = with(report, proposals, ProposedPdb::overTime, replan);
        return new Fixes(
                proposals,
                remaining(eventually, withoutPdb),
                removable(report),
                removable(after),
                removable(eventually).size());
    }

    int freed() {
        return Math.max(0, after.size() - before.size());
    }

    private static List<Cause.Source> systemWorkloads(Report report) {
        return report.causesOf(Standing.BLOCKED).stream()
                .filter(cause -> cause.code() == ReasonCode.UNMOVABLE_KUBE_SYSTEM_POD)
                .flatMap(cause -> cause.sources().stream())
                .toList();
    }

    private static Report with(
            Report report,
            List<Proposal> proposals,
            Function<ProposedPdb, PodDisruptionBudget> status,
            Function<Cluster, Report> replan) {
        if (proposals.isEmpty()) {
            return report;
        }
        List<ClusterObject> objects = new ArrayList<>(report.cluster().objects());
        proposals.forEach(proposal -> objects.add(status.apply(proposal.pdb())));
        Cluster changed =
                new Cluster(objects, report.cluster().gaps(), report.cluster().version());
        return replan.apply(changed);
    }

    private static List<Remaining> remaining(Report report, Map<String, ManualFix> withoutPdb) {
        List<Remaining> remaining = new ArrayList<>();
        for (Cause cause : report.causesOf(Standing.BLOCKED)) {
            for (Cause.Source source : cause.sources()) {
                ManualFix fix = Optional.ofNullable(withoutPdb.get(source.name()))
                        .filter(found -> cause.code() == ReasonCode.UNMOVABLE_KUBE_SYSTEM_POD)
                        .or(() -> report.podOf(source.sample())
                                .map(pod -> ManualFix.about(pod, source.sample(), report.cluster())))
                        .orElseGet(() -> ManualFix.usual(source.sample()));
                remaining.add(new Remaining(cause.code(), source, fix));
            }
        }
        return remaining;
    }

    private static List<String> removable(Report report) {
        return report.nodes().removable().stream().map(NodeReport::name).toList();
    }
}
