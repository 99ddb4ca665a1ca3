package dev.outrigger.engine.cluster;

/** A condition of the whole cluster that withdraws some {@link Permission}s. Each ends once its cause is gone. */
public enum Halt {
    PAUSED,
    SCALE_UP_PAUSED,
    SCALE_DOWN_PAUSED,
    OTHER_AUTOSCALER,
    /** So many nodes are unready that the fault is probably in the network or the control plane. */
    OUTAGE,
    /** Some kind of object could not be read. */
    INCOMPLETE_READ,
    /** The state was lost so recently that node pools may have instances that no listing shows yet. */
    STATE_LOST
}
