package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.Resources;

/**
 * What some pods request, as the scheduler adds it up.
 *
 * @param scoredCpu counts a pod that states no CPU request as 100m, as NodeResourcesFit does when it scores
 * @param scoredMemory likewise, as 200Mi
 */
record Usage(long pods, long cpu, long memory, long scoredCpu, long scoredMemory) {
    static final Usage NONE = new Usage(0, 0, 0, 0, 0);

    private static final long DEFAULT_CPU = 100;
    private static final long DEFAULT_MEMORY = 200L << 20;

    static Usage of(Resources requests) {
        return new Usage(
                1,
                requests.cpu(),
                requests.memory(),
                requests.has(Resources.CPU) ? requests.cpu() : DEFAULT_CPU,
                requests.has(Resources.MEMORY) ? requests.memory() : DEFAULT_MEMORY);
    }

    Usage plus(Usage other) {
        return new Usage(
                pods + other.pods,
                cpu + other.cpu,
                memory + other.memory,
                scoredCpu + other.scoredCpu,
                scoredMemory + other.scoredMemory);
    }
}
