package dev.outrigger.groups.oci;

import com.oracle.bmc.Realm;
import com.oracle.bmc.containerengine.model.NodePool;
import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.PricePolicy;
import dev.outrigger.oci.OciSession;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prices the next instance of each listed pool. The price list is fetched at most once for each listing. */
final class PoolPrices {
    private static final Duration PRICE_TTL = Duration.ofDays(1);

    /** Oracle bills a preemptible instance at this part of the list price, and lists no price for it. */
    private static final double PREEMPTIBLE_RATE = 0.5;

    private record Launch(NodeShape shape, double preemptibleShare) {}

    private final OciSession session;
    private final PricePolicy policy;
    private final Map<String, Launch> launches = new HashMap<>();
    private @Nullable PriceList list;
    private @Nullable ServiceException failure;

    PoolPrices(OciSession session, PricePolicy policy) {
        this.session = session;
        this.policy = policy;
    }

    synchronized void startListing() {
        launches.clear();
        list = null;
        failure = null;
    }

    synchronized void add(NodePool pool, NodeShape shape) {
        launches.put(pool.getId(), new Launch(shape, PoolTemplate.preemptibleShare(pool)));
    }

    synchronized Quote quote(String pool, Deadline deadline) {
        Launch launch = launches.get(pool);
        if (launch == null) {
            throw new ServiceException("its shape could not be read");
        }
        if (!session.region().getRealm().equals(Realm.OC1)) {
            throw new ServiceException(
                    "Outrigger knows no price list for " + session.region().getRegionId());
        }
        double listed = ShapeParts.of(launch.shape()).hourly(launch.shape(), list(deadline));
        double share = launch.preemptibleShare();
        String basis = "the list price of " + launch.shape().name();
        if (share == 0) {
            return Quote.onDemand(listed, basis, PRICE_TTL);
        }
        if (share == 1) {
            return Quote.spot(listed * PREEMPTIBLE_RATE, "half " + basis + ", since it is preemptible", PRICE_TTL);
        }
        double onDemand = (1 - share) * listed;
        double hourly = onDemand + share * listed * PREEMPTIBLE_RATE;
        return new Quote(
                hourly, listed, onDemand / hourly, basis + ", halved in its preemptible placements", PRICE_TTL);
    }

    private PriceList list(Deadline deadline) {
        if (failure != null) {
            throw failure;
        }
        if (list == null) {
            try {
                list = PriceList.fetch(
                        session.endpointOverride().orElse(PriceList.PUBLIC_ENDPOINT), policy.forCall(deadline));
            } catch (ServiceException failed) {
                failure = failed;
                throw failed;
            }
        }
        return list;
    }
}
