package dev.outrigger.engine.plan;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.Instance;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Pause;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Namespace;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** All that one decision depends on. Deciding from the same inputs gives the same plan, on any machine. */
public record Inputs(Cluster cluster, GroupListing groups, State state, Settings settings, Instant now) {

    public Plan decide() {
        return Engine.decide(cluster, groups, state, settings, now);
    }

    public Inputs withSettings(Settings value) {
        return new Inputs(cluster, groups, state, value, now);
    }

    /** The same moment with no pause, neither by the setting nor by the annotation. */
    public Inputs unpaused() {
        List<ClusterObject> objects = cluster.objects().stream()
                .map(object -> object instanceof Namespace namespace
                        ? new Namespace(
                                namespace.name(),
                                namespace.uid(),
                                namespace.labels(),
                                namespace.annotations().without(Annotations.PAUSED))
                        : object)
                .toList();
        return new Inputs(
                new Cluster(objects, cluster.gaps(), cluster.version()),
                groups,
                state,
                settings.with(GeneralOptions.PAUSED, Pause.NOTHING),
                now);
    }

    /**
     * The same moment if no node group had any node on order. Beside another autoscaler this gives Outrigger's own answer to the pending pods,
     * even if the other was quicker.
     *
     * @param plan the decision from these inputs, which has found the instances that have no node
     */
    public Inputs withoutOrders(Plan plan) {
        List<NodeGroup> registered = groups.groups().stream()
                .map(group -> {
                    Set<String> onOrder =
                            plan.state().pool(group.name()).unregistered().keySet();
                    List<Instance> kept = group.instances().stream()
                            .filter(instance -> !onOrder.contains(instance.id()))
                            .toList();
                    int filled = (int)
                            kept.stream().filter(Instance::countsTowardsTarget).count();
                    return group.isNodePool()
                            ? group
                            : group.toBuilder()
                                    .instances(kept)
                                    .target(Math.min(group.target(), filled))
                                    .build();
                })
                .toList();
        return new Inputs(
                cluster, new GroupListing(registered, groups.unreadable(), groups.notices()), state, settings, now);
    }
}
