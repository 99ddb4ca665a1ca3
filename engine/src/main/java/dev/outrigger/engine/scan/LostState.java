package dev.outrigger.engine.scan;

import dev.outrigger.engine.config.PoolSpec;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.NodeGroups;
import dev.outrigger.engine.ports.NodePools;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.List;

/** Tells a lost state from a first run. Only the state knew of a node pool's newest instances, which the cloud can take minutes to list. */
final class LostState {
    private LostState() {}

    static State noted(State state, NodeGroups cloud, Settings settings, Instant now, Deadline deadline) {
        List<PoolSpec> configured = settings.get(ProviderOptions.NODE_POOLS);
        if (state.cadence().lastScan() != null
                || configured.isEmpty()
                || cloud.pools()
                        .filter(pools -> mayHaveLaunched(pools, deadline))
                        .isEmpty()) {
            return state;
        }
        State next = state;
        for (PoolSpec pool : configured) {
            next = next.editPool(pool.name(), draft -> draft.stateLostAt = now);
        }
        return next;
    }

    private static boolean mayHaveLaunched(NodePools pools, Deadline deadline) {
        try {
            return pools.hasLaunchedBefore(deadline);
        } catch (ServiceException | BadInputException unknown) {
            return true;
        }
    }
}
