package dev.outrigger.runtime.function;

import dev.outrigger.engine.port.Deadline;
import dev.outrigger.engine.port.DocumentStore;
import dev.outrigger.runtime.Connector;
import dev.outrigger.runtime.Setup;
import java.time.Clock;
import java.util.function.Function;

/**
 * What a cloud's function supplies for one cluster.
 *
 * @param setup reads the mode and the configuration afresh
 * @param clock for timers and the lease
 */
public record Host(
        Function<Deadline, Setup> setup,
        Connector connector,
        DocumentStore store,
        Log log,
        Metric.Sink metrics,
        Clock clock) {}
