package dev.outrigger.runtime.function;

import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.runtime.Connector;
import dev.outrigger.runtime.metrics.Measurements;
import java.time.Clock;

/**
 * What a cloud's function supplies for one cluster.
 *
 * @param metrics the cloud's own monitoring
 * @param exporter any other
 * @param clock for timers and the lease
 */
public record Host(
        SetupSource setup,
        Connector connector,
        DocumentStore store,
        Log log,
        Metric.Sink metrics,
        Measurements.Exporter exporter,
        Clock clock) {}
