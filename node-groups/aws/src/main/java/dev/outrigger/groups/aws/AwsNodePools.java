package dev.outrigger.groups.aws;

import dev.outrigger.engine.cloud.Catalog;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.config.PoolSpec;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.LaunchRequest;
import dev.outrigger.engine.ports.LaunchResult;
import dev.outrigger.engine.ports.NodePools;
import dev.outrigger.engine.ports.Outcome;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Node pools on EC2, whose instances are launched by instant fleets and join an EKS cluster. */
final class AwsNodePools implements NodePools {
    private final Settings settings;
    private final Clients clients;
    private final String instanceProfile;
    private final InstantSource clock;
    private final PoolTags tags;
    private final LaunchTemplates templates;
    private final InstanceStatuses statuses;
    private final Map<String, PoolDrift> lastCatalogs = new ConcurrentHashMap<>();
    private volatile Map<String, PoolInstances.Listed> lastListing = Map.of();
    private @Nullable FleetPlanner planner;

    AwsNodePools(
            Settings settings,
            Clients clients,
            String instanceProfile,
            InstanceStatuses statuses,
            InstantSource clock) {
        this.settings = settings;
        this.clients = clients;
        this.instanceProfile = instanceProfile;
        this.statuses = statuses;
        this.clock = clock;
        this.tags = PoolTags.of(settings);
        this.templates = new LaunchTemplates(clients, tags);
    }

    @Override
    public Catalog catalog(PoolSpec pool, Deadline deadline) {
        lastCatalogs.remove(pool.name());
        PoolCatalogs catalogs = planner().catalogs();
        PoolCatalogs.Resolved cached = catalogs.resolve(pool, deadline);
        // An instance that differs from a catalog older than itself shows that another process has seen a change.
        PoolCatalogs.Resolved resolved = lastListing.values().stream()
                .filter(listed ->
                        isIn(pool.name(), listed.instance()) && cached.current().isOutdatedBy(listed))
                .map(PoolInstances.Listed::launchedAt)
                .max(Comparator.naturalOrder())
                .map(launch -> catalogs.resolve(pool, launch, deadline))
                .orElse(cached);
        lastCatalogs.put(pool.name(), resolved.current());
        return resolved.catalog();
    }

    @Override
    public List<Instance> instances(List<Node> nodes, Deadline deadline) {
        List<PoolInstances.Listed> listing = new PoolInstances(clients, tags).all(deadline);
        lastListing = listing.stream()
                .collect(
                        Collectors.toMap(listed -> listed.instance().id(), listed -> listed, (first, repeat) -> first));
        if (listing.stream().anyMatch(listed -> listed.instance().state() == Instance.State.LIVE)) {
            statuses.refresh(deadline);
        }
        return listing.stream().map(listed -> statuses.addTo(listed.instance())).toList();
    }

    /** Every launch needs a launch template, and Outrigger deletes none. */
    @Override
    public boolean hasLaunchedBefore(Deadline deadline) {
        return !templates.names(deadline).isEmpty();
    }

    @Override
    public List<Instance> instancesOf(String pool, Deadline deadline) {
        return new PoolInstances(clients, tags)
                .all(deadline).stream()
                        .map(listed -> statuses.addTo(listed.instance()))
                        .filter(instance -> isIn(pool, instance))
                        .toList();
    }

    private static boolean isIn(String pool, Instance instance) {
        return instance.origin() != null && instance.origin().pool().equals(pool);
    }

    @Override
    public Optional<String> driftOf(Instance instance, PoolSpec pool) {
        PoolDrift current = lastCatalogs.get(pool.name());
        PoolInstances.Listed listed = lastListing.get(instance.id());
        return current == null || listed == null ? Optional.empty() : current.of(listed);
    }

    @Override
    public String prepare(LaunchRequest request, Deadline deadline) {
        FleetPlanner.Plan plan = planner().plan(request, deadline);
        templates.ensure(plan.template(), request.pool().aws().tags(), deadline);
        return plan.call().text();
    }

    @Override
    public List<LaunchResult> launch(List<String> prepared, Deadline deadline) {
        return new Fleets(clients, templates).launch(prepared, deadline);
    }

    @Override
    public Outcome terminate(Instance instance, Deadline deadline) {
        return new PoolInstances(clients, tags).terminate(instance.id(), /* dryRun= */ false, deadline);
    }

    @Override
    public Outcome checkTerminate(Instance instance, Deadline deadline) {
        return new PoolInstances(clients, tags).terminate(instance.id(), /* dryRun= */ true, deadline);
    }

    List<String> resources(Deadline deadline) {
        List<String> lines = new ArrayList<>();
        for (PoolInstances.Listed listed : new PoolInstances(clients, tags).all(deadline)) {
            Instance instance = listed.instance();
            Instance.Origin origin = instance.origin();
            if (origin != null && instance.state() != Instance.State.TERMINATING) {
                lines.add("instance " + instance.id() + " of node pool " + origin.pool() + ": " + origin.offering());
            }
        }
        templates.names(deadline).forEach(name -> lines.add("launch template " + name));
        return lines;
    }

    boolean areConfigured() {
        return !settings.get(ProviderOptions.NODE_POOLS).isEmpty();
    }

    /** It has look-ups of its own, so that it sees the account as it is now. */
    List<Check> diagnose(boolean acting, Deadline deadline) {
        List<PoolSpec> pools = settings.get(ProviderOptions.NODE_POOLS);
        return pools.isEmpty()
                ? List.of()
                : new PoolDiagnosis(clients, newPlanner(), templates, deadline).run(pools, acting);
    }

    /** Made on first use, because it opens the EC2 client, which a scan of node groups may never need. */
    private synchronized FleetPlanner planner() {
        if (planner == null) {
            planner = newPlanner();
        }
        return planner;
    }

    private FleetPlanner newPlanner() {
        InstanceProfiles profiles = new InstanceProfiles(clients, tags, instanceProfile, clock);
        return new FleetPlanner(new PoolCatalogs(settings, clients, profiles, clock), profiles, tags);
    }
}
