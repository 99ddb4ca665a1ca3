package dev.outrigger.groups.oci;

import com.oracle.bmc.containerengine.model.NodePool;
import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.config.NamedGroup;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Diagnosable;
import dev.outrigger.engine.ports.NodeGroups;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.engine.ports.ParallelListing;
import dev.outrigger.engine.ports.PricePolicy;
import dev.outrigger.oci.OciSession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/** OKE managed node pools. A group's name is its pool's OCID, as in the add-on's priority expander and events. */
public final class OkeNodePools implements NodeGroups, Diagnosable, AutoCloseable {
    private static final int PARALLEL_READS = 4;

    private final PoolSelector selector;
    private final OkeClient oke;
    private final PricePolicy pricePolicy;
    private final PoolPrices prices;
    private final String noneFound;

    /** The Nodes of the last listing, so that a later read matches instances in the same way. */
    private volatile Map<String, Node> nodesByName = Map.of();

    /**
     * Creates the provider without calling OCI. Throws {@link BadInputException} if the settings are invalid or select
     * no pools.
     */
    public OkeNodePools(OciSession session, Settings settings) {
        this.selector = PoolSelector.of(settings);
        this.oke = new OkeClient(session);
        this.pricePolicy = new PricePolicy(settings);
        this.prices = new PoolPrices(session, pricePolicy);
        this.noneFound = "no node pool has the tags of nodeGroupAutoDiscovery in " + session.regionAndTenancy();
    }

    @Override
    public GroupListing list(List<Node> nodes, Deadline deadline) {
        nodesByName = nodes.stream().collect(Collectors.toMap(Node::name, node -> node));
        prices.startListing();
        List<String> pools = selector.find(oke, deadline);
        ParallelListing listing = new ParallelListing(PARALLEL_READS);
        if (pools.isEmpty()) {
            listing.notice(noneFound);
        }
        // Use at most half of the remaining time, so that a pool that hangs leaves time to act on the others.
        Deadline limit = Deadline.after(deadline.timeout(Duration.ofMinutes(1)).dividedBy(2));
        return listing.read(pools, pool -> describe(oke.pool(pool, limit), listing::notice, limit));
    }

    @Override
    public NodeGroup read(String group, Deadline deadline) {
        return describe(oke.pool(group, deadline), notice -> {}, deadline);
    }

    @Override
    public Quote price(NodeGroup group, Deadline deadline) {
        return prices.quote(group.name(), deadline);
    }

    @Override
    public Outcome resize(NodeGroup group, int target, Deadline deadline) {
        return withCurrentPool(group, deadline, pool -> {
            if (pool.hasQueuedWork()) {
                return busy(group);
            }
            if (target < pool.size() && target < pool.instanceCount()) {
                return new Outcome.Refused(
                        "at size %d OKE would choose which instance of %s to delete".formatted(target, group.name()),
                        true);
            }
            // The size may not reflect a deletion's decrement yet, which would then be applied on top of this one.
            if (target < pool.size() && pool.has(Instance.State.TERMINATING)) {
                return busy(group);
            }
            return oke.resize(pool.details(), group.version(), target, deadline);
        });
    }

    @Override
    public Outcome terminate(NodeGroup group, Instance instance, Deadline deadline) {
        return deleteNode(group, instance, /* decrement= */ true, deadline);
    }

    @Override
    public Outcome replace(NodeGroup group, Instance instance, Deadline deadline) {
        return deleteNode(group, instance, /* decrement= */ false, deadline);
    }

    /** OCI has no dry run. This tests the permission on the pool, but not those on instances, which OKE uses later. */
    @Override
    public Outcome checkTerminate(NodeGroup group, Instance instance, Deadline deadline) {
        return withCurrentPool(
                group,
                deadline,
                pool -> oke.tryUpdate(pool.details(), deadline) instanceof Outcome.Refused refused && refused.denied()
                        ? refused
                        : Outcome.ACCEPTED);
    }

    @Override
    public List<Check> diagnose(Deadline deadline) {
        List<Pool> readable = new ArrayList<>();
        List<Check> checks = checkReading(readable::add, deadline);
        for (Pool pool : readable) {
            checks.add(OciSession.check("Update node pool " + pool.details().getId(), () -> tryUpdate(pool, deadline)));
        }
        checks.addAll(checkPrices(readable, deadline));
        return checks;
    }

    @Override
    public List<Check> diagnoseObserver(Deadline deadline) {
        List<Pool> readable = new ArrayList<>();
        List<Check> checks = checkReading(readable::add, deadline);
        checks.addAll(checkPrices(readable, deadline));
        return checks;
    }

    @Override
    public void close() {
        oke.close();
    }

    private Outcome deleteNode(NodeGroup group, Instance instance, boolean decrement, Deadline deadline) {
        return withCurrentPool(group, deadline, pool -> {
            Optional<Instance> now = pool.instances().stream()
                    .filter(candidate -> candidate.id().equals(instance.id()))
                    .findFirst();
            if (now.isEmpty()) {
                return new Outcome.Refused(instance.id() + " is not a node of " + group.name(), false);
            }
            if (now.get().state() == Instance.State.TERMINATING) {
                return Outcome.ACCEPTED;
            }
            // The queued work request may be an earlier attempt at this deletion, and each one would lower the size.
            return pool.hasQueuedWork()
                    ? busy(group)
                    : oke.deleteNode(pool.details(), group.version(), instance.id(), decrement, deadline);
        });
    }

    private List<Check> checkReading(Consumer<Pool> readable, Deadline deadline) {
        prices.startListing();
        List<String> pools = new ArrayList<>();
        List<Check> checks = new ArrayList<>();
        checks.add(OciSession.check("Find node pools", () -> {
            pools.addAll(selector.find(oke, deadline));
            if (pools.isEmpty()) {
                reject(noneFound);
            }
            return pools.size() + " selected";
        }));
        for (String id : pools) {
            checks.add(OciSession.check("Read node pool " + id, () -> {
                Pool pool = oke.pool(id, deadline);
                NodeGroup group = describe(pool, OkeNodePools::reject, deadline);
                readable.accept(pool);
                return "%s has size %d, within %d to %d"
                        .formatted(pool.details().getName(), group.target(), group.min(), group.max());
            }));
        }
        return checks;
    }

    private List<Check> checkPrices(List<Pool> pools, Deadline deadline) {
        return pricePolicy.check(
                pools.stream().map(pool -> pool.details().getId()).toList(),
                prices::quote,
                "The price list is on the internet, so a private subnet needs a NAT gateway.",
                deadline);
    }

    private String tryUpdate(Pool pool, Deadline deadline) {
        Outcome outcome = oke.tryUpdate(pool.details(), deadline);
        if (outcome instanceof Outcome.Unknown unknown) {
            throw new ServiceException(unknown.message());
        }
        if (outcome instanceof Outcome.Refused refused && !refused.retryable()) {
            throw new BadInputException(refused.message());
        }
        return "allowed; the permissions to launch and terminate instances cannot be tested in advance";
    }

    private static void reject(String notice) {
        throw new BadInputException(notice);
    }

    private NodeGroup describe(Pool pool, Consumer<String> notices, Deadline deadline) {
        NodePool details = pool.details();
        NamedGroup bounds = selector.boundsOf(details);
        NodeGroup.Builder group = NodeGroup.builder(details.getId(), bounds.min(), bounds.max(), pool.size())
                .instances(pool.instances(this::ownsNodeName))
                .zones(PoolTemplate.zones(details))
                .templateVersion(PoolTemplate.version(details))
                .holds(pool.holds())
                .version(pool.etag());
        if (!pool.workRequestError().isEmpty()) {
            notices.accept(pool.workRequestError());
        }
        try {
            if (pool.isBelowSize()) {
                group.launchFailure(pool.nodeError()
                        .or(() -> oke.lastFailure(details, deadline))
                        .orElse(null));
            }
        } catch (ServiceException e) {
            notices.accept("node pool %s may have failed to launch an instance: %s"
                    .formatted(details.getId(), e.getMessage()));
        }
        try {
            NodeShape shape = NodeShape.of(details, () -> oke.shape(details, deadline));
            prices.add(details, shape);
            group.template(PoolTemplate.of(details, shape));
        } catch (BadInputException | ServiceException | IllegalArgumentException e) {
            notices.accept("node pool %s cannot grow from zero until one of its nodes has been seen: %s"
                    .formatted(details.getId(), e.getMessage()));
        }
        return group.build();
    }

    /**
     * Whether the Node named after the instance's address is its own. Addresses are reused: an unready Node may belong
     * to an earlier instance.
     */
    private boolean ownsNodeName(Instance instance) {
        Node node = nodesByName.get(Objects.requireNonNullElse(instance.nodeName(), ""));
        return node == null || (node.ready() && !node.providerId().contains("ocid1.instance."));
    }

    /**
     * Reads the pool and its work requests before a change. OKE applies changes asynchronously, so the etag does not
     * reveal a queued one.
     */
    private Outcome withCurrentPool(NodeGroup group, Deadline deadline, Function<Pool, Outcome> change) {
        Pool pool;
        try {
            pool = oke.pool(group.name(), deadline);
        } catch (BadInputException | ServiceException e) {
            return Outcome.Refused.before(e);
        }
        return pool.workRequestError().isEmpty()
                ? change.apply(pool)
                : new Outcome.Refused(pool.workRequestError(), true);
    }

    private static Outcome busy(NodeGroup group) {
        return new Outcome.Refused("node pool " + group.name() + " is busy with an earlier change", true);
    }
}
