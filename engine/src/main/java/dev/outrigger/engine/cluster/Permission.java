package dev.outrigger.engine.cluster;

import java.util.List;

/** The actions that a scan may take, each with the halts that forbid it. */
public enum Permission {
    /** Plan new nodes. */
    LAUNCH(Halt.PAUSED, Halt.SCALE_UP_PAUSED, Halt.OUTAGE, Halt.STATE_LOST),
    /** Mark a node as unneeded, evict a pod or terminate an instance. These need a reliable view of the cluster. */
    DISRUPT(Halt.OUTAGE, Halt.INCOMPLETE_READ),
    /** Start a removal, a replacement or a repair. Timers keep running without this permission. */
    START_REMOVALS(Halt.PAUSED, Halt.SCALE_DOWN_PAUSED),
    /** Bring a group's target in line with its instances, which neither adds nor removes a node. */
    CORRECT_TARGETS(Halt.PAUSED),
    /** Continue open drains. Without this permission they are aborted. */
    CONTINUE_DRAINS(Halt.PAUSED, Halt.SCALE_DOWN_PAUSED, Halt.OTHER_AUTOSCALER, Halt.OUTAGE),
    /** Execute the plan. Without this permission a scan only undoes what it can. */
    EXECUTE(Halt.PAUSED, Halt.OTHER_AUTOSCALER),
    /** Execute the part of the plan that takes nodes away: taints, deletion costs, evictions and terminations. */
    EXECUTE_REMOVALS(Halt.PAUSED, Halt.SCALE_DOWN_PAUSED, Halt.OTHER_AUTOSCALER),
    /** Write events and the status ConfigMap, which another autoscaler would be writing too. */
    PUBLISH(Halt.OTHER_AUTOSCALER);

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<Halt> forbiddenBy;

    Permission(Halt... forbiddenBy) {
        this.forbiddenBy = List.of(forbiddenBy);
    }

    List<Halt> forbiddenBy() {
        return forbiddenBy;
    }
}
