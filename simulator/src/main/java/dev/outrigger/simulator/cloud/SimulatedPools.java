package dev.outrigger.simulator.cloud;

import dev.outrigger.engine.cloud.Catalog;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.PoolCatalog;
import dev.outrigger.engine.config.PoolSpec;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.LaunchError;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.OfferingId;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.LaunchRequest;
import dev.outrigger.engine.ports.LaunchResult;
import dev.outrigger.engine.ports.NodePools;
import dev.outrigger.engine.ports.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The {@link NodePools} port of the simulated cloud. As with an instant EC2 fleet, a repeated token gets the first answer again. */
public class SimulatedPools implements NodePools {
    private static final Duration SHOWN_AFTER_TERMINATION = Duration.ofHours(1);

    final AutoScaling service;
    final SortedMap<String, Group> pools = new TreeMap<>();
    Catalog catalog = Catalog.of(List.of());

    /** Those that the cloud still shows, oldest first. */
    private final Map<String, SimulatedInstance> shown = new LinkedHashMap<>();

    private final Map<String, LaunchRequest> requests = new HashMap<>();
    private final Map<String, LaunchResult> answers = new HashMap<>();

    SimulatedPools(AutoScaling service) {
        this.service = service;
        service.timeline.listen(event -> {
            if (event instanceof CloudEvent.Terminating terminating && terminating.instance().purchase != null) {
                service.timeline.after(SHOWN_AFTER_TERMINATION, () -> shown.remove(terminating.instance().id));
            }
        });
    }

    @Override
    public Catalog catalog(PoolSpec pool, Deadline deadline) {
        return new Catalog(
                catalog.types(),
                catalog.defaults(),
                catalog.version() + pool(pool.name()).generation,
                catalog.notices());
    }

    @Override
    public Optional<String> driftOf(Instance instance, PoolSpec pool) {
        return Optional.ofNullable(shown.get(instance.id())).flatMap(SimulatedInstance::drift);
    }

    @Override
    public List<Instance> instances(List<Node> nodes, Deadline deadline) {
        return shown.values().stream()
                .filter(this::isListed)
                .map(SimulatedInstance::view)
                .toList();
    }

    @Override
    public boolean hasLaunchedBefore(Deadline deadline) {
        return !requests.isEmpty();
    }

    @Override
    public List<Instance> instancesOf(String pool, Deadline deadline) {
        return instances(List.of(), deadline).stream()
                .filter(instance ->
                        Objects.requireNonNull(instance.origin()).pool().equals(pool))
                .toList();
    }

    @Override
    public String prepare(LaunchRequest request, Deadline deadline) {
        requests.put(request.token(), request);
        return request.token();
    }

    public LaunchRequest requestOf(String prepared) {
        return Objects.requireNonNull(requests.get(prepared));
    }

    @Override
    public List<LaunchResult> launch(List<String> prepared, Deadline deadline) {
        return prepared.stream()
                .map(token -> answers.computeIfAbsent(token, unused -> fill(requestOf(token))))
                .toList();
    }

    @Override
    public Outcome terminate(Instance instance, Deadline deadline) {
        Outcome permitted = checkTerminate(instance, deadline);
        if (permitted instanceof Outcome.Accepted && shown.containsKey(instance.id())) {
            service.terminate(shown.get(instance.id()), CloudEvent.Cause.TERMINATED_BY_OUTRIGGER);
        }
        return permitted;
    }

    @Override
    public Outcome checkTerminate(Instance instance, Deadline deadline) {
        return pool(Objects.requireNonNull(instance.origin()).pool()).terminationDenied
                ? Outcome.Refused.denied("UnauthorizedOperation: not authorized to terminate " + instance.id())
                : Outcome.ACCEPTED;
    }

    public Group pool(String name) {
        return Objects.requireNonNull(pools.get(name), name);
    }

    <G extends Group> G add(G pool) {
        pool.isNodePool = true;
        pool.rebalancesZones = false;
        pools.put(pool.name, pool);
        return pool;
    }

    /** The order in which the cloud tries the choices for one instance. */
    List<OfferingId> inOrder(List<OfferingId> choices) {
        return choices;
    }

    /** Why one more instance of the offering cannot be launched now. */
    Optional<LaunchError> obstacle(Group pool, OfferingId offering) {
        return Optional.empty();
    }

    BootOutcome outcomeOf(Group pool, OfferingId offering) {
        return pool.bootOutcome;
    }

    boolean isListed(SimulatedInstance instance) {
        return true;
    }

    private LaunchResult fill(LaunchRequest request) {
        Group pool = pool(request.pool().name());
        List<Instance> launched = new ArrayList<>();
        Set<LaunchError> errors = new LinkedHashSet<>();
        for (OfferingId offering : inOrder(request.choices())) {
            while (launched.size() < request.count()) {
                Optional<LaunchError> error = obstacle(pool, offering);
                if (error.isPresent()) {
                    errors.add(error.get());
                    break;
                }
                SimulatedInstance instance =
                        service.launch(pool, purchase(request, offering), outcomeOf(pool, offering));
                shown.put(instance.id, instance);
                launched.add(instance.view());
            }
        }
        return new LaunchResult.Answered(launched, List.copyOf(errors));
    }

    private SimulatedInstance.Purchase purchase(LaunchRequest request, OfferingId offering) {
        PoolCatalog source = new PoolCatalog(request.pool(), catalog);
        NodeTemplate declared = source.nodeOf(offering);
        Labels ofKubernetes = declared.labels().filter((key, value) -> key.contains("kubernetes.io/"));
        return new SimulatedInstance.Purchase(
                new Instance.Origin(
                        request.pool().name(), offering, request.token(), request.clusterUid(), request.poolDigest()),
                NodeTemplate.of(
                        request.labels().with(ofKubernetes),
                        declared.taints(),
                        declared.capacity(),
                        declared.allocatable()),
                source.offerOf(offering).hourlyPrice());
    }
}
