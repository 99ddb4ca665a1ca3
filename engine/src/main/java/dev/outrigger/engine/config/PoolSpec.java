package dev.outrigger.engine.config;

import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.InstanceType;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownLabels;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * One {@code nodePools} entry: which instances may be launched, and what their nodes are like.
 *
 * @param startupTaints taints that a node registers with, and that something on the node removes
 * @param limits on the capacity of all its instances together
 * @param options its overrides of general settings, as a group's tags would give them
 */
public record PoolSpec(
        String name,
        int weight,
        List<PoolRequirement> requirements,
        Labels labels,
        List<Taint> taints,
        List<Taint> startupTaints,
        Resources limits,
        AwsPoolSpec aws,
        Labels options) {

    /** The key of {@code limits} that counts instances. */
    public static final String NODES = "nodes";

    private static final int MOST_VALUES_SHOWN = 8;

    /** A pool with only a name. */
    public static PoolSpec named(String name) {
        return new PoolSpec(
                name,
                0,
                List.of(),
                Labels.NONE,
                List.of(),
                List.of(),
                Resources.NONE,
                AwsPoolSpec.DEFAULTS,
                Labels.NONE);
    }

    /** The labels of all its nodes: the configured ones, and those that name the pool. */
    public Labels nodeLabels() {
        return labels.with(WellKnownLabels.OUTRIGGER_POOL, name).with(WellKnownLabels.KARPENTER_POOL, name);
    }

    /** The labels of its nodes of one offering. */
    public Labels labelsOf(InstanceType type, InstanceType.Offer offer) {
        return labelsOf(type).apply(offer);
    }

    /** The same for each offer of one type, which share most of the work. */
    public Function<InstanceType.Offer, Labels> labelsOf(InstanceType type) {
        Labels ofType = nodeLabels().with(type.node().labels());
        return offer -> ofType.with(offer.labels().with(type.idOf(offer).labels()));
    }

    public boolean admits(Labels offering) {
        return requirements.stream().allMatch(requirement -> requirement.matches(offering));
    }

    /** If no offering of these types meets all requirements, says which requirement ruled out the last. */
    public Optional<String> whyNoOffering(List<InstanceType> types) {
        List<Labels> left = types.stream()
                .flatMap(type -> type.offers().stream().map(offer -> labelsOf(type, offer)))
                .toList();
        String start = "no offering meets the requirements of pool " + name + ": ";
        for (PoolRequirement requirement : left.isEmpty() ? List.<PoolRequirement>of() : requirements) {
            List<Labels> meeting = left.stream().filter(requirement::matches).toList();
            if (meeting.isEmpty()) {
                List<String> values = left.stream()
                        .map(offering -> Objects.requireNonNullElse(offering.get(requirement.key()), "no such label"))
                        .distinct()
                        .sorted()
                        .toList();
                return Optional.of(start + requirement + " rules out the last " + Words.count(left.size(), "offering")
                        + ", with "
                        + String.join(", ", values.subList(0, Math.min(MOST_VALUES_SHOWN, values.size())))
                        + (values.size() > MOST_VALUES_SHOWN ? " and more" : ""));
            }
            left = meeting;
        }
        return left.isEmpty() ? Optional.of(start + "there is no instance type to choose from") : Optional.empty();
    }

    public boolean hasRequirementOn(String key) {
        return requirements.stream().anyMatch(requirement -> requirement.key().equals(key));
    }
}
