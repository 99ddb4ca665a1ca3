package dev.outrigger.groups.aws;

import dev.outrigger.engine.model.Resources;

/**
 * The facts of an instance type, free of the EC2 client's classes.
 *
 * @param architecture as Kubernetes spells it
 * @param devices accelerators, by the resource name of their device plugin
 * @param podAddresses how many pods the VPC CNI can give an address, with the two that use the host's
 * @param windowsPodAddresses the same on Windows, which uses one interface only
 */
record MachineType(
        String name,
        String architecture,
        int cpus,
        long memoryMebibytes,
        Resources devices,
        int podAddresses,
        int windowsPodAddresses) {}
