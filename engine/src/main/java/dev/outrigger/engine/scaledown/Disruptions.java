package dev.outrigger.engine.scaledown;

import dev.outrigger.engine.model.Budget;
import dev.outrigger.engine.model.Controller;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.plan.ReasonCode;
import dev.outrigger.engine.plan.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The ledger of evictions that budgets and Jobs can still bear. Budgets are judged as the Eviction API judges them. One
 * node's pods can be evicted in turn, so a node needs only one disruption left; two nodes cannot count on the same one.
 */
public final class Disruptions {
    private final Workloads workloads;
    private final IdentityHashMap<Budget, Integer> spent = new IdentityHashMap<>();
    private final Map<Controller, Integer> evicted = new HashMap<>();

    public Disruptions(Workloads workloads) {
        this.workloads = workloads;
    }

    public List<Reason> against(List<Pod> pods) {
        List<Reason> reasons = againstInTurn(pods);
        // Their successors come back to the emptied node, and must then all go with it.
        List<Pod> returning = pods.stream()
                .filter(pod -> pod.shape().tolerates(WellKnownTaints.LEAVING))
                .toList();
        if (!returning.isEmpty()) {
            reasons.addAll(beyondBudgets(returning, "tolerate the removal taint, so that they would keep coming back"));
        }
        return reasons;
    }

    /** For pods that cannot be evicted in turn, as when their successors will not run. */
    public List<Reason> againstAllAtOnce(List<Pod> pods) {
        List<Reason> reasons = againstInTurn(pods);
        reasons.addAll(beyondBudgets(pods, "would stay pending"));
        return reasons;
    }

    private List<Reason> againstInTurn(List<Pod> pods) {
        List<Reason> reasons = new ArrayList<>(0);
        Map<Controller, Integer> ofThisNode = new HashMap<>(0);
        for (Pod pod : pods) {
            if (!workloads.fate(pod).isEvicted()) {
                continue;
            }
            List<Budget> budgets = budgetsAsked(pod);
            if (budgets.size() > 1) {
                reasons.add(ReasonCode.OVERLAPPING_BUDGETS.about(
                        pod.key(),
                        "pod " + pod.key() + " is selected by the budgets "
                                + budgets.stream().map(Budget::name).sorted().collect(Collectors.joining(" and "))));
            }
            for (Budget budget : budgets) {
                if (spends(pod, budget) && left(budget) <= 0) {
                    reasons.add(exhausted(pod, budget));
                }
            }
            Controller job = limitedJob(pod);
            if (job != null
                    && evicted.getOrDefault(job, 0) + ofThisNode.merge(job, 1, Integer::sum) > job.evictionsLeft()) {
                reasons.add(ReasonCode.JOB_WOULD_FAIL.about(
                        pod.key(),
                        "evicting pod " + pod.key() + " would fail Job " + job.name() + ", which outlives "
                                + Words.count(Math.max(0, job.evictionsLeft()), "more eviction")));
            }
        }
        return reasons;
    }

    private List<Reason> beyondBudgets(List<Pod> pods, String whyAtOnce) {
        List<Reason> reasons = new ArrayList<>(0);
        charges(pods).stream()
                .collect(Collectors.groupingBy(budget -> budget, LinkedHashMap::new, Collectors.counting()))
                .forEach((budget, evictions) -> {
                    if (left(budget) > 0 && evictions > left(budget)) {
                        Pod pod = pods.stream()
                                .filter(candidate ->
                                        workloads.budgets(candidate).contains(budget))
                                .findFirst()
                                .orElseThrow();
                        reasons.add(ReasonCode.NOT_ENOUGH_PDB.about(
                                pod.key(),
                                "budget " + budget.name() + " (" + budget.rule() + ") allows "
                                        + Words.count(left(budget), "disruption") + ", and " + evictions
                                        + " of its pods " + whyAtOnce));
                    }
                });
        return reasons;
    }

    public void spend(List<Pod> pods) {
        charges(pods).forEach(budget -> spent.merge(budget, 1, Integer::sum));
        pods.stream()
                .filter(pod -> workloads.fate(pod).isEvicted())
                .map(this::limitedJob)
                .filter(Objects::nonNull)
                .forEach(job -> evicted.merge(job, 1, Integer::sum));
    }

    /** Whether evicting it counts towards the failure of its Job. */
    public boolean countsAgainstJob(Pod pod) {
        return workloads.fate(pod).isEvicted() && limitedJob(pod) != null;
    }

    /** One entry for each eviction that draws on a budget. */
    List<Budget> charges(List<Pod> pods) {
        return pods.stream()
                .filter(pod -> workloads.fate(pod).isEvicted())
                .flatMap(pod -> budgetsAsked(pod).stream().filter(budget -> spends(pod, budget)))
                .toList();
    }

    int left(Budget budget) {
        return budget.statusCurrent() ? budget.disruptionsAllowed() - spent.getOrDefault(budget, 0) : 0;
    }

    /** The API server asks no budget about a pod that has not started, nor about one that its Deployment replaces. */
    private List<Budget> budgetsAsked(Pod pod) {
        return pod.status() == Pod.Status.PENDING || workloads.surges().of(pod).isPresent()
                ? List.of()
                : workloads.budgets(pod);
    }

    private static boolean spends(Pod pod, Budget budget) {
        boolean healthyEnough = budget.currentHealthy() >= budget.desiredHealthy() && budget.desiredHealthy() > 0;
        return pod.status() == Pod.Status.READY || !(budget.alwaysAllowUnhealthy() || healthyEnough);
    }

    private @Nullable Controller limitedJob(Pod pod) {
        Controller controller =
                pod.controller() != null && pod.controller().kind().equals("Job") ? workloads.controller(pod) : null;
        return controller == null || controller.evictionsLeft() == Controller.UNLIMITED ? null : controller;
    }

    private static Reason exhausted(Pod pod, Budget budget) {
        String standing = !budget.statusCurrent()
                ? "has changed and is not evaluated yet"
                : budget.disruptionsAllowed() > 0
                        ? "allows " + Words.count(budget.disruptionsAllowed(), "disruption")
                                + ", spent on nodes that go first"
                        : "allows no disruption, with " + budget.currentHealthy() + " healthy and "
                                + budget.desiredHealthy() + " needed";
        Reason reason = ReasonCode.NOT_ENOUGH_PDB.about(
                pod.key(),
                "pod " + pod.key() + " is under budget " + budget.name() + " (" + budget.rule() + "), which "
                        + standing);
        return budget.disruptionsAllowed() > 0
                ? reason.withFix("Wait: the budget recovers once the pods that go first are replaced.")
                : reason;
    }
}
