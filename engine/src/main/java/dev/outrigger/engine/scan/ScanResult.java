package dev.outrigger.engine.scan;

import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.history.FinishedScan;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.state.Action;
import dev.outrigger.engine.state.State;
import java.util.List;

/** How an invocation ended, unless it threw. */
public sealed interface ScanResult {
    /**
     * A scan that ran to its end.
     *
     * @param mode as it ran: {@code OBSERVE} if it was to act but found another autoscaler running
     * @param state as the scan left it
     */
    record Completed(Mode mode, Inputs inputs, Plan plan, State state, Report report) implements ScanResult {
        public Completed(Mode mode, Inputs inputs, Plan plan, List<Action> actions, List<Reason> notices, State state) {
            this(mode, inputs, plan, state, Report.of(inputs.cluster(), plan, actions, notices, state));
        }

        /** Decides from these inputs, and reads and changes nothing. */
        public static Completed dryRun(Inputs inputs) {
            Plan plan = inputs.decide();
            return new Completed(Mode.DRY_RUN, inputs, plan, List.of(), plan.notices(), plan.state());
        }

        public FinishedScan finished() {
            return new FinishedScan(mode == Mode.ACT, inputs, plan, report, state);
        }

        /** The same decision, with nothing done. */
        public Completed asDryRun() {
            return new Completed(Mode.DRY_RUN, inputs, plan, List.of(), plan.notices(), plan.state());
        }

        public Cluster cluster() {
            return report.cluster();
        }

        public List<Action> actions() {
            return report.actions();
        }

        /** The plan's notices, and those that arose while acting. */
        public List<Reason> notices() {
            return report.notices();
        }

        /** See {@link Report#amended}. */
        public Completed amended(List<Action> earlierActions, List<Reason> allNotices) {
            return new Completed(mode, inputs, plan, state, report.amended(earlierActions, allNotices));
        }
    }

    /** Another invocation holds the lease, or wrote the state first. This is not an error. */
    record Yielded(String message) implements ScanResult {}
}
