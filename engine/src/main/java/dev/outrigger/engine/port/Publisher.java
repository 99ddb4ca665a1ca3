package dev.outrigger.engine.port;

import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.settings.Settings;

/** Tells people what an acting scan did: events and the status ConfigMap. A failure here never fails the scan. */
@FunctionalInterface
public interface Publisher {
    void publish(ScanResult.Completed scan, Settings settings, Deadline deadline);
}
