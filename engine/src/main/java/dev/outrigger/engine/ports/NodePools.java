package dev.outrigger.engine.ports;

import dev.outrigger.engine.cloud.Catalog;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.config.PoolSpec;
import dev.outrigger.engine.model.Node;
import java.util.List;
import java.util.Optional;

/**
 * A cloud that launches and terminates single instances, for node pools. Reads throw {@link
 * dev.outrigger.engine.model.ServiceException}, or {@link dev.outrigger.engine.model.BadInputException} for a missing
 * permission or a wrong setting. The engine chooses the offerings, holds back those that failed, and keeps the limits.
 */
public interface NodePools {
    /** What the pool could launch. Every scan asks, so the provider caches it, and keeps the last one while look-ups fail. */
    Catalog catalog(PoolSpec pool, Deadline deadline);

    /**
     * Every instance that is tagged as this installation's in this cluster, each with its {@link Instance#origin}. That
     * includes those of pools that are no longer configured, and terminated ones for as long as the cloud shows them. A
     * new instance may be missing for some minutes. Only a provider with no cloud behind it needs {@code nodes}.
     */
    List<Instance> instances(List<Node> nodes, Deadline deadline);

    /**
     * Whether this installation has ever {@linkplain #prepare prepared} a launch in this cluster. Only a scan that finds no state asks, to tell a
     * lost state from a first run.
     */
    boolean hasLaunchedBefore(Deadline deadline);

    /** The {@link #instances} of one pool, just before one of its instances is terminated. */
    List<Instance> instancesOf(String pool, Deadline deadline);

    /**
     * How a listed instance differs from what the pool's last {@link #catalog} would launch, apart from labels, taints and requirements. Empty if it
     * does not, or if that is unknown. It makes no call.
     */
    default Optional<String> driftOf(Instance instance, PoolSpec pool) {
        return Optional.empty();
    }

    /** Writes out the exact call, with its image, subnets and user data resolved, and launches nothing. The engine stores
     * the text, so that any later process can repeat the call unchanged.
     */
    String prepare(LaunchRequest request, Deadline deadline);

    /**
     * Makes a few prepared calls, perhaps at the same time, and returns a result for each, in order. It does not throw. A
     * repeated call launches nothing more, and gets the first one's answer.
     */
    List<LaunchResult> launch(List<String> prepared, Deadline deadline);

    /** Terminates an instance that {@link #instancesOf} just returned. Repeating it does no harm. */
    Outcome terminate(Instance instance, Deadline deadline);

    /** Whether {@link #terminate} would be permitted. It changes nothing. */
    Outcome checkTerminate(Instance instance, Deadline deadline);
}
