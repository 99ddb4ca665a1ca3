package dev.outrigger.engine.state;

import org.jspecify.annotations.Nullable;

/**
 * What became of the launches for one gang that still waits.
 *
 * @param open nodes have been ordered for it, and the order has not failed
 * @param backoff the wait after the last order that came only in part
 */
public record GangOrder(boolean open, @Nullable Backoff backoff) {
    public static final GangOrder NONE = new GangOrder(false, null);
}
