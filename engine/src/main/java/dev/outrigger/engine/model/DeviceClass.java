package dev.outrigger.engine.model;

import java.util.List;

/**
 * A DeviceClass.
 *
 * @param extendedResource the resource that its devices serve on nodes that do not advertise it; empty if none
 */
public record DeviceClass(String name, List<DeviceSelector> selectors, String extendedResource)
        implements ClusterObject {
    /** Followed by a class's name, this is a resource that every class serves. */
    public static final String RESOURCE_PREFIX = "deviceclass.resource.kubernetes.io/";
}
