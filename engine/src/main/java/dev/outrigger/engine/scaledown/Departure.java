package dev.outrigger.engine.scaledown;

import dev.outrigger.engine.plan.Reason;
import dev.outrigger.engine.state.Removal;
import java.util.List;

/** A node that goes for a cause of its own, with no timer and no cool-down, once it has nothing else to wait for. */
record Departure(Candidate candidate, Removal.Cause cause, List<Reason> waits) {}
