package dev.outrigger.engine.state;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The removal of one machine, which any scan can carry on or undo.
 *
 * @param node absent for a machine that never registered
 * @param since when the phase began; in {@code TERMINATING}, when the cloud was last called
 * @param deadline a drain that has not finished by then is undone; each eviction moves it on
 * @param refusedSince since when evictions have been refused with nothing else moving
 * @param uncertain a call to end the machine may have been taken, so the node is never given back
 * @param evictedFrom keys of the controllers whose pods it has evicted
 */
public record Removal(
        String group,
        String instanceId,
        @Nullable Victim node,
        Cause cause,
        Phase phase,
        Instant since,
        Instant deadline,
        @Nullable Instant refusedSince,
        boolean uncertain,
        List<String> evictedFrom) {

    /** A name alone would not do: clouds reuse them. */
    public record Victim(String name, String uid) {}

    public enum Cause {
        EMPTY,
        UNDERUSED,
        UNREADY,
        NEVER_REGISTERED,
        RECOVERED
    }

    public enum Phase {
        /** Written down; the node may or may not carry our mark. */
        MARKING,
        DRAINING,
        /** Only DaemonSet and static pods are left. */
        DRAINED,
        /** The cloud is about to be called, or was with no clear answer. */
        TERMINATING,
        /** The cloud took the order; what remains is to see the machine and its node gone. */
        ENDING
    }

    public static Removal start(
            String group, String instanceId, @Nullable Victim node, Cause cause, Instant now, Instant deadline) {
        return new Removal(
                group,
                instanceId,
                node,
                cause,
                node == null ? Phase.DRAINED : Phase.MARKING,
                now,
                deadline,
                null,
                false,
                List.of());
    }

    /** The node's name, or the machine's where there is none. */
    public String subject() {
        return node == null ? instanceId : node.name();
    }

    public boolean canBeUndone() {
        return !uncertain && phase.compareTo(Phase.TERMINATING) < 0;
    }

    public Removal enter(Phase next, Instant now) {
        return new Removal(group, instanceId, node, cause, next, now, deadline, null, uncertain, evictedFrom);
    }

    public Removal withDeadline(Instant value) {
        return new Removal(group, instanceId, node, cause, phase, since, value, refusedSince, uncertain, evictedFrom);
    }

    public Removal withRefusedSince(@Nullable Instant value) {
        return new Removal(group, instanceId, node, cause, phase, since, deadline, value, uncertain, evictedFrom);
    }

    public Removal withEvictedFrom(Collection<String> value) {
        return new Removal(
                group, instanceId, node, cause, phase, since, deadline, refusedSince, uncertain, List.copyOf(value));
    }

    public Removal asUncertain() {
        return new Removal(group, instanceId, node, cause, phase, since, deadline, refusedSince, true, evictedFrom);
    }
}
