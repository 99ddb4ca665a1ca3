package dev.outrigger.engine.scan;

import dev.outrigger.engine.history.FinishedScan;
import dev.outrigger.engine.ports.Deadline;

/** Adds a scan to the history. It is called once the lease is released, and a failure here never fails the scan. */
@FunctionalInterface
public interface Recorder {
    Recorder NONE = (scan, deadline) -> {};

    void record(FinishedScan scan, Deadline deadline);
}
