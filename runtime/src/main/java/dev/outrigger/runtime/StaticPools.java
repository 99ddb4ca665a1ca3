package dev.outrigger.runtime;

import dev.outrigger.engine.cloud.Catalog;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.config.PoolSpec;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.OfferingId;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.LaunchRequest;
import dev.outrigger.engine.ports.LaunchResult;
import dev.outrigger.engine.ports.NodePools;
import dev.outrigger.engine.ports.Outcome;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Node pools with no cloud behind them: they choose among the configuration's {@code instanceTypes}. For planning only. */
final class StaticPools implements NodePools {
    private final Catalog catalog;
    private final Set<String> names;
    private List<Instance> listed = List.of();

    StaticPools(Settings settings) {
        catalog = Catalog.of(settings.get(ProviderOptions.INSTANCE_TYPES));
        names = settings.get(ProviderOptions.NODE_POOLS).stream()
                .map(PoolSpec::name)
                .collect(Collectors.toSet());
    }

    boolean areConfigured() {
        return !names.isEmpty();
    }

    boolean hasInstanceTypes() {
        return !catalog.types().isEmpty();
    }

    /** Whether the node has the label of a configured pool. */
    boolean owns(Node node) {
        return names.contains(node.labels().get(WellKnownLabels.OUTRIGGER_POOL));
    }

    @Override
    public Catalog catalog(PoolSpec pool, Deadline deadline) {
        return catalog;
    }

    @Override
    public List<Instance> instances(List<Node> nodes, Deadline deadline) {
        listed = nodes.stream()
                .filter(this::owns)
                .map(node -> StaticGroups.instanceOf(node)
                        .withOrigin(new Instance.Origin(
                                Objects.requireNonNull(node.labels().get(WellKnownLabels.OUTRIGGER_POOL)),
                                OfferingId.of(node.labels()),
                                "",
                                "",
                                "")))
                .toList();
        return listed;
    }

    @Override
    public boolean hasLaunchedBefore(Deadline deadline) {
        return false;
    }

    @Override
    public List<Instance> instancesOf(String pool, Deadline deadline) {
        return listed.stream()
                .filter(instance ->
                        Objects.requireNonNull(instance.origin()).pool().equals(pool))
                .toList();
    }

    @Override
    public String prepare(LaunchRequest request, Deadline deadline) {
        throw new BadInputException(StaticGroups.PLAN_ONLY.message());
    }

    @Override
    public List<LaunchResult> launch(List<String> prepared, Deadline deadline) {
        return Collections.nCopies(prepared.size(), new LaunchResult.Failed(StaticGroups.PLAN_ONLY));
    }

    @Override
    public Outcome terminate(Instance instance, Deadline deadline) {
        return StaticGroups.PLAN_ONLY;
    }

    @Override
    public Outcome checkTerminate(Instance instance, Deadline deadline) {
        return StaticGroups.PLAN_ONLY;
    }
}
