package dev.outrigger.groups.aws;

import java.util.Map;

/**
 * One kind of machine that a group may launch.
 *
 * @param cpus the instance type's, unless the launch template turns some off
 * @param volumes gibibytes by device name
 */
record Launch(MachineType type, int cpus, Map<String, Integer> volumes) {}
