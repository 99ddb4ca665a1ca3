package dev.outrigger.cli.replay;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.PoolCatalog;
import dev.outrigger.engine.config.DescribedGroup;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Pause;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.InstanceType;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.scan.ScanResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns settings that name a cloud's groups into settings that describe them, which is what a replay needs. */
public final class SimulatedSettings {
    private SimulatedSettings() {}

    /** Each group has the template and the price that this scan found, and starts at its minimum. One with no template is left out, with a notice. */
    public static Settings of(ScanResult.Completed scan, Consumer<String> notices) {
        List<DescribedGroup> groups = new ArrayList<>();
        Map<String, InstanceType> types = new TreeMap<>();
        Map<String, GroupStatus> statuses =
                scan.report().groups().stream().collect(Collectors.toMap(GroupReport::name, GroupReport::status));
        for (NodeGroup group : scan.inputs().groups().groups()) {
            GroupStatus status = Objects.requireNonNull(statuses.get(group.name()));
            if (group.pool() != null) {
                usualTypes(group.pool()).forEach(type -> types.putIfAbsent(type.name(), type));
            } else if (status.template() == null) {
                notices.accept(
                        "the replay leaves out group " + group.name() + ", since nothing shows what its nodes are");
            } else {
                groups.add(new DescribedGroup(
                        group.name(),
                        group.min(),
                        group.max(),
                        group.min(),
                        Labels.NONE,
                        status.hourlyPrice(),
                        status.template(),
                        group.options()));
            }
        }
        return scan.inputs()
                .settings()
                .with(ProviderOptions.PROVIDER, ProviderName.STATIC)
                .with(GeneralOptions.PAUSED, Pause.NOTHING)
                .with(ProviderOptions.NODE_GROUPS, groups)
                .with(ProviderOptions.INSTANCE_TYPES, List.copyOf(types.values()));
    }

    /** A trace's pods select no labels, so of the types that the provider launches only as a last resort they can need just those with GPUs. */
    private static Stream<InstanceType> usualTypes(PoolCatalog pool) {
        return pool.catalog().types().stream()
                .filter(type -> Gpus.resourceIn(type.node().allocatable()) != null
                        || type.offers().stream()
                                .anyMatch(offer -> pool.catalog().defaults().stream()
                                        .allMatch(preferred ->
                                                preferred.matches(pool.spec().labelsOf(type, offer)))));
    }
}
