package dev.outrigger.engine.method;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.config.Durations;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.ScaleDownOptions;
import dev.outrigger.engine.disruption.Candidate;
import dev.outrigger.engine.disruption.Candidates;
import dev.outrigger.engine.disruption.DrainBackoffs;
import dev.outrigger.engine.disruption.EvictionCosts;
import dev.outrigger.engine.disruption.HeadroomCheck;
import dev.outrigger.engine.disruption.Saving;
import dev.outrigger.engine.disruption.WasteLedger;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.provisioning.Provisioner;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.ReschedulingCheck;
import dev.outrigger.engine.state.CommandReason;
import dev.outrigger.engine.state.Launch;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Replaces nodes whose pods would cost less on other nodes, once the money that they have wasted pays for the evictions. */
public final class Consolidation implements Method {
    /** The {@link ReschedulingCheck} is slow, so beyond this many savings it is left until they are due. */
    private static final int MOST_CHECKED = 100;

    private final ClusterSnapshot snapshot;
    private final ClusterState cluster;
    private final Candidates candidates;
    private final ReplacementPlanner planner;
    private final SavingFinder finder;

    public Consolidation(ClusterSnapshot snapshot, Candidates candidates, Provisioner provisioner) {
        this.snapshot = snapshot;
        this.candidates = candidates;
        cluster = snapshot.cluster();
        planner = new ReplacementPlanner(snapshot, provisioner);
        finder = new SavingFinder(snapshot, planner);
    }

    @Override
    public void propose(Proposals proposals) {
        if (!cluster.settings().get(SavingOptions.CONSOLIDATION)) {
            return;
        }
        WasteLedger ledger = new WasteLedger(cluster);
        if (!isGrowing(proposals) && cluster.objects().gaps().isEmpty()) {
            snapshot.placement().keepingPreferences(() -> propose(proposals, ledger));
        }
        proposals.remember(ledger.toStore());
    }

    private void propose(Proposals proposals, WasteLedger ledger) {
        List<Candidate> eligible =
                proposals.undecided().stream().filter(this::isEligible).toList();
        List<List<Candidate>> known = ledger.setsAmong(eligible);
        List<Saving> savings = Lists.join(
                known.stream().flatMap(nodes -> finder.estimate(nodes).stream()).toList(),
                ledger.startSearchIfDue() ? finder.among(eligible) : List.of());

        EvictionCosts costs = new EvictionCosts(cluster, savings.isEmpty() ? List.of() : candidates.all());
        List<Saving> planned = planTogether(ranked(savings, costs, ledger), costs, ledger);
        ledger.update(planned);
        for (Saving saving : planned) {
            proposals.replaceWhenDue(
                    saving.nodes(),
                    planner.command(
                            CommandReason.REPLACED,
                            saving.launches(),
                            saving.nodes(),
                            saving.hourly(),
                            proposals.nodesBeingReplaced()),
                    waits(saving, costs, ledger));
        }
    }

    /**
     * The savings that are due are first. Then comes the one that breaks even soonest, so one that has begun to count
     * keeps its place. Among equals a small launch is first, as it is likelier to succeed and costs less while old and
     * new nodes both run.
     */
    private List<Saving> ranked(List<Saving> savings, EvictionCosts costs, WasteLedger ledger) {
        record Ranked(Saving saving, boolean waits, double hoursLeft, double launchedForSaving) {}
        return savings.stream()
                .map(saving -> new Ranked(
                        saving,
                        !waits(saving, costs, ledger).isEmpty(),
                        hoursToBreakEven(saving, costs, ledger),
                        priceOf(saving.launches()) / saving.hourly()))
                .sorted(Comparator.comparing(Ranked::waits)
                        .thenComparingDouble(Ranked::hoursLeft)
                        .thenComparingDouble(Ranked::launchedForSaving)
                        .thenComparingDouble(option -> -option.saving().hourly())
                        .thenComparingInt(option -> evictedPods(option.saving())))
                .map(Ranked::saving)
                .toList();
    }

    /**
     * Plans each saving again, since earlier ones may have taken its nodes, or the free capacity that it needs. Only
     * what can be saved together counts as waste.
     */
    private List<Saving> planTogether(List<Saving> ranked, EvictionCosts costs, WasteLedger ledger) {
        Set<String> taken = new HashSet<>();
        List<Saving> planned = new ArrayList<>();
        int checked = 0;
        for (Saving saving : ranked) {
            if (saving.nodes().stream().map(Candidate::name).noneMatch(taken::contains)
                    && ((checked++ >= MOST_CHECKED
                                    && !waits(saving, costs, ledger).isEmpty())
                            || podsWouldBeRescheduled(saving))) {
                finder.planWithAlternatives(saving.nodes()).ifPresent(found -> {
                    planned.add(found);
                    found.nodes().forEach(node -> taken.add(node.name()));
                });
            }
        }
        return planned;
    }

    private boolean podsWouldBeRescheduled(Saving saving) {
        return finder.estimate(saving.nodes())
                .filter(found -> new ReschedulingCheck(snapshot)
                        .passes(found.nodes().stream().map(Candidate::stateNode).toList(), found.launches()))
                .isPresent();
    }

    /** While nodes are on their way to pending pods, it is not known how full the cluster will be. */
    private boolean isGrowing(Proposals proposals) {
        return !proposals.provisioned().launches().isEmpty()
                || cluster.pools().stream()
                        .anyMatch(pool -> pool.expectedNodes()
                                > cluster.stored().replacements().stream()
                                        .mapToInt(open -> open.launchCounts().getOrDefault(pool.name(), 0))
                                        .sum());
    }

    private boolean isEligible(Candidate candidate) {
        StateNode node = candidate.stateNode();
        return node.is(StateNode.Condition.READY)
                && candidate.isDrainable()
                && cluster.prices().of(node).known()
                && !cluster.poolOf(node).awaitsSetUpOf(node)
                && snapshot.limitsOn(node).isEmpty()
                && DrainBackoffs.againstReplacing(node, cluster).isEmpty()
                && HeadroomCheck.on(candidate, snapshot).isEmpty();
    }

    private List<Reason> waits(Saving saving, EvictionCosts costs, WasteLedger ledger) {
        List<Reason> waits = new ArrayList<>();
        for (Candidate node : saving.nodes()) {
            Duration left = cluster.settingsOf(node.stateNode())
                    .get(ScaleDownOptions.UNNEEDED_TIME)
                    .minus(ledger.replaceableFor(node));
            if (left.compareTo(Duration.ZERO) > 0) {
                waits.add(ReasonCode.NOT_UNNEEDED_LONG_ENOUGH.because(
                        "scaleDownUnneededTime has " + Durations.format(left) + " left to run"));
            }
            Instant oldEnough = node.stateNode()
                    .node()
                    .created()
                    .plus(cluster.settings().get(SavingOptions.CONSOLIDATION_MIN_NODE_AGE));
            if (cluster.now().isBefore(oldEnough)) {
                waits.add(ReasonCode.NOT_UNNEEDED_LONG_ENOUGH.because(
                        "consolidationMinNodeAge keeps " + node.name() + " until " + oldEnough));
            }
        }
        double hours = hoursToBreakEven(saving, costs, ledger);
        if (hours > 0) {
            waits.add(ReasonCode.NOT_WORTH_EVICTIONS_YET.because(String.format(
                    Locale.ROOT,
                    "evicting %s is worth %.3f and waiting has wasted %.3f so far, so it is due within %s",
                    Words.count(evictedPods(saving), "pod"),
                    costs.ofDraining(saving.nodes()),
                    ledger.wastedBy(saving.nodes()),
                    Durations.format(Duration.ofMinutes((long) Math.ceil(Math.min(1e6, hours) * 60))))));
        }
        return waits;
    }

    /** A load that has been steady is expected to stay so for as long again, and what would be wasted in that time counts too. */
    private double hoursToBreakEven(Saving saving, EvictionCosts costs, WasteLedger ledger) {
        double unpaid = costs.ofDraining(saving.nodes()) - ledger.wastedBy(saving.nodes());
        return Math.max(
                0, unpaid / saving.hourly() - candidates.turnover().steadyFor().toSeconds() / 3600.0);
    }

    private double priceOf(List<Launch> launches) {
        return launches.stream()
                .mapToDouble(
                        launch -> launch.count() * cluster.prices().of(launch).list())
                .sum();
    }

    private static int evictedPods(Saving saving) {
        return saving.nodes().stream()
                .mapToInt(node -> node.utilization().pods())
                .sum();
    }
}
