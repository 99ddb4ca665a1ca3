package dev.outrigger.simulator.faults;

/** The gaps between a read and the write that follows it, which no client can close. Nothing else excuses a breach. */
enum Window {
    /** Someone else resized the group, ended a machine, annotated the node, or left a Deployment with one ready pod. */
    OUTSIDE_CHANGE,
    /** A slot was filled as it was being cancelled, or a machine registered as it was being cleared. */
    LATE_LAUNCH,
    /** The invocation issued the write in time, and was frozen past its deadline before the write left. */
    FREEZE,
    /** A pod that tolerates the taint was bound after the last look. */
    LATE_BINDING,
    /** A controller keeps putting such pods on the node, so one of them is always there, or still stopping. */
    RETURNING_POD
}
