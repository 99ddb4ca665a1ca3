package dev.outrigger.engine.state;

import java.time.Instant;

/**
 * Something that a scan did, or tried and failed to do.
 *
 * @param subject the node, machine or pod ({@code namespace/name}); the group itself for a resize
 * @param count the nodes that a resize adds or cancels; otherwise one
 */
public record Action(Instant at, Kind kind, String group, String subject, int count, String message) {
    private static final int LONGEST_MESSAGE = 400;

    public enum Kind {
        GREW,
        GROWTH_FAILED,
        CAPACITY_CANCELLED,
        DRAIN_STARTED,
        EMPTY_REMOVAL_STARTED,
        POD_EVICTED,
        /** A Deployment was restarted, so that a new pod is ready before the old one goes. */
        SURGE_STARTED,
        /** Its new pod was not ready in time, and its template was put back. */
        SURGE_UNDONE,
        /** The cloud took the order to end a node's machine. */
        TERMINATED,
        UNREGISTERED_TERMINATED,
        TERMINATION_FAILED,
        /** The machine is confirmed gone. */
        REMOVED,
        REMOVAL_ABANDONED,
        /** A mark of ours that had no removal behind it was taken off. */
        MARK_UNDONE,
        /** Something was put off to a later scan. */
        POSTPONED
    }

    public Action {
        message = shorten(message);
    }

    /** Other people's error texts must not be able to outgrow the store. */
    static String shorten(String text) {
        return text.length() <= LONGEST_MESSAGE ? text : text.substring(0, LONGEST_MESSAGE - 3) + "...";
    }
}
