package dev.outrigger.engine.model;

import java.util.List;

/** What admission adds to a pod of this RuntimeClass. */
public record RuntimeClass(String name, Resources overhead, Labels nodeSelector, List<Toleration> tolerations)
        implements ClusterObject {}
