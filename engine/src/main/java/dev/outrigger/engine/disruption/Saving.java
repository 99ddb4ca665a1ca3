package dev.outrigger.engine.disruption;

import dev.outrigger.engine.state.Launch;
import java.util.List;

/** Some nodes, by name, what to launch in their place, and what that saves an hour. */
public record Saving(List<Candidate> nodes, List<Launch> launches, double hourly) {}
