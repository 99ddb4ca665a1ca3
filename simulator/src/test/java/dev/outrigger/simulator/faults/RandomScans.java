package dev.outrigger.simulator.faults;

import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.simulator.ScanCompleted;
import java.util.ArrayList;
import java.util.List;

/** The scans of the fault simulation, for tests of other modules that want many kinds of cluster. */
public final class RandomScans {
    private RandomScans() {}

    /** The seeds take turns among the worlds. */
    public static List<ScanResult.Completed> of(long seed) {
        List<ScanResult.Completed> scans = new ArrayList<>();
        FaultRun.underFaults(
                seed,
                List.of(World.values()).get((int) (seed % World.values().length)),
                settings -> settings,
                event -> {
                    if (event instanceof ScanCompleted completed) {
                        scans.add(completed.scan());
                    }
                });
        return scans;
    }
}
