package dev.outrigger.simulator.faults;

/** The promises of docs/safety.md. */
public enum Invariant {
    NO_PROTECTED_POD_DIES,
    NO_BUDGET_IS_OVERDRAWN,
    NO_SINGLE_REPLICA_GOES_DOWN,
    ONLY_THE_DRAINED_INSTANCE_ENDS,
    NO_BOUND_IS_PASSED,
    NOTHING_IS_BOUGHT_TWICE,
    NO_NODE_GOES_EARLY,
    OTHERS_MARKS_STAY,
    NO_SCAN_CRASHES,

    // Once faults have stopped.
    EVERY_POD_THAT_CAN_RUN_DOES,
    EVERY_UNNEEDED_NODE_GOES,
    NO_TAINT_IS_LEFT,
    EVERY_GROUP_REACHES_ITS_SIZE,
    NO_CHURN_GOES_ON
}
