package dev.outrigger.engine.group;

import dev.outrigger.engine.model.Node;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One machine of a group.
 *
 * @param id what the provider needs to end it; unique among all groups, and never reused
 * @param providerId what its Node's {@code spec.providerID} will be; case and the scheme ({@code oci://}) are ignored
 * @param nodeName identifies its Node where there is no provider ID
 */
public record Instance(
        String id, @Nullable String providerId, @Nullable String nodeName, State state) {
    public enum State {
        /** Starting or running. It counts towards the group's target. */
        LIVE,
        /** Counts towards the target, but will never run, and can be ended by name. */
        FAILED,
        /** The cloud has taken the order to end it. It no longer counts towards the target. */
        ENDING,
        /** In a warm pool, on standby or in a state that we do not know. Neither counted nor ever ended. */
        SET_ASIDE
    }

    public static Instance of(String id, String providerId, State state) {
        return new Instance(id, providerId, null, state);
    }

    public boolean countsTowardsTarget() {
        return state == State.LIVE || state == State.FAILED;
    }

    /** Whether this is the node's machine. Names are reused, so a name counts only where a provider ID is missing. */
    public boolean runs(Node node) {
        return (providerId != null && !node.providerId().isEmpty())
                ? canonical(providerId).equals(canonical(node.providerId()))
                : node.name().equals(nodeName);
    }

    /** A provider ID as it is compared. */
    public static String canonical(String providerId) {
        int scheme = providerId.indexOf("://");
        return providerId.substring(scheme < 0 ? 0 : scheme + 3).toLowerCase(Locale.ROOT);
    }
}
