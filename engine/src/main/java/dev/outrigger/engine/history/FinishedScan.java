package dev.outrigger.engine.history;

import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.state.State;
import dev.outrigger.engine.state.Totals;
import java.util.List;
import java.util.Map;

/**
 * A scan, as the history takes it down.
 *
 * @param state as the scan left it
 */
public record FinishedScan(boolean acted, Inputs inputs, Plan plan, Report report, State state) {

    /** Entries for all that it did. An observing scan has none. */
    public List<Entry> entries() {
        return acted ? new ScanEntries(this).all() : List.of();
    }

    /** The stored totals with this scan added. */
    public Totals totals() {
        return TotalsCounter.after(this);
    }

    /** What is paid for each group in an hour, after its actions. */
    public Map<String, Double> hourlyCosts() {
        return new GroupCosts(this).paid();
    }

    /** All figures after its actions. This reads every pod. */
    public Sample sample() {
        return new ScanSampler(this).sample();
    }

    /** Whether it found something that a sample a minute could miss: pods have begun or ceased to wait, or an observer sees others waiting. */
    public boolean hasNewsSince(Gauges recorded) {
        int pending = report.pendingPods().needingNodes().size();
        double before = recorded.values().getOrDefault(Series.of(Series.Kind.PENDING, ""), 0.0);
        return acted ? (pending == 0) != (before == 0) : pending != before;
    }
}
