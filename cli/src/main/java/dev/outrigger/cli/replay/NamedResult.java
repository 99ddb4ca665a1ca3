package dev.outrigger.cli.replay;

import dev.outrigger.simulator.replay.ReplayResult;

/** The result of a replay, and the configuration file that it ran with. */
public record NamedResult(String config, ReplayResult result) {}
