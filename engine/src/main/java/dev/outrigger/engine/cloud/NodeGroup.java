package dev.outrigger.engine.cloud;

import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeTemplate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A set of similar instances with one target size, as its provider reports it.
 *
 * @param name unique, stable, and what reports show
 * @param min the configured minimum, or the cloud's if that is higher
 * @param max the configured maximum, or the cloud's if that is lower
 * @param cloudMin the size below which the cloud itself refuses to go; a schedule cannot override it
 * @param cloudMax the size above which the cloud refuses to go; {@link Integer#MAX_VALUE} if there is none
 * @param zones where its instances may be launched, as values of the zone label; empty if unknown
 * @param template the provider's prediction of a new node, whether or not the group has nodes; absent if it has none,
 *     or if a look-up failed
 * @param devices those that the provider expects a new node to publish for Dynamic Resource Allocation
 * @param templateVersion changes whenever new instances may differ from earlier ones; {@link #UNKNOWN_VERSION} if a
 *     look-up failed, in which case the template and the options may be incomplete too
 * @param options per-group overrides by Cluster Autoscaler's lower-case names, such as {@code scaledownunneededtime}
 * @param hourlyPrice of one instance; absent if unknown
 * @param version the etag or resource version of this read, for the provider's own conditional writes
 * @param rebalancesZones the cloud terminates instances, with no drain, once its zones differ by more than one
 * @param launchesByZone {@code NodeGroups.launchInZone} works for the group
 * @param unprotected IDs of the instances that the cloud could terminate if Outrigger set the target too low, and that
 *     {@code NodeGroups.setScaleInProtection} can protect; empty if writes are conditional
 * @param protectedCount how many of the instances that count towards the target have that protection, whoever set it
 * @param pool present for a node pool, which the engine lists like a group whose target is the number of its instances
 */
public record NodeGroup(
        String name,
        int min,
        int max,
        int cloudMin,
        int cloudMax,
        int target,
        List<Instance> instances,
        List<String> zones,
        @Nullable NodeTemplate template,
        List<Device> devices,
        String templateVersion,
        Labels options,
        List<Hold> holds,
        @Nullable LaunchFailure launchFailure,
        @Nullable Double hourlyPrice,
        String version,
        boolean rebalancesZones,
        boolean launchesByZone,
        List<String> unprotected,
        int protectedCount,
        @Nullable PoolCatalog pool) {

    /** The template version after a failed look-up. The engine then keeps using what it last knew of the group. */
    public static final String UNKNOWN_VERSION = "(unknown)";

    public static Builder builder(String name, int min, int max, int target) {
        return new Builder(name, min, max, target);
    }

    public Optional<Instance> instance(String id) {
        return instances.stream().filter(instance -> instance.id().equals(id)).findFirst();
    }

    public boolean isNodePool() {
        return pool != null;
    }

    /** The same node pool with these instances. */
    public NodeGroup withPoolInstances(List<Instance> all) {
        return toBuilder()
                .instances(all)
                .target((int) all.stream().filter(Instance::countsTowardsTarget).count())
                .build();
    }

    public boolean isAdviceOnly() {
        return holds.stream().anyMatch(hold -> hold.scope() == Hold.Scope.ADVICE_ONLY);
    }

    /** Whether a look-up failed that could have shown a hold. */
    public boolean hasUnknownHolds() {
        return holds.stream().anyMatch(hold -> hold.scope() == Hold.Scope.UNKNOWN);
    }

    /** Whether the template, its version and the options are complete. */
    public boolean isFullyDescribed() {
        return !templateVersion.equals(UNKNOWN_VERSION);
    }

    /** Whether scale-in protection may be keeping the group above its target. */
    public boolean isHeldAboveTarget() {
        return protectedCount > 0 && filled() > target;
    }

    /** A builder that starts from this group. */
    public Builder toBuilder() {
        return builder(name, min, max, target)
                .cloudBounds(cloudMin, cloudMax)
                .instances(instances)
                .zones(zones)
                .template(template)
                .devices(devices)
                .templateVersion(templateVersion)
                .options(options)
                .holds(holds)
                .launchFailure(launchFailure)
                .hourlyPrice(hourlyPrice)
                .version(version)
                .rebalancesZones(rebalancesZones)
                .launchesByZone(launchesByZone)
                .unprotected(unprotected)
                .protectedCount(protectedCount)
                .pool(pool);
    }

    /** How many instances count towards the target. */
    public int filled() {
        return (int) instances.stream().filter(Instance::countsTowardsTarget).count();
    }

    /**
     * Whether an instance that counted in an earlier read no longer does. If so, an unchanged target may hide an
     * increase followed by a decrease.
     */
    public boolean hasLostInstanceOf(NodeGroup earlier) {
        Set<String> counting = instances.stream()
                .filter(Instance::countsTowardsTarget)
                .map(Instance::id)
                .collect(Collectors.toSet());
        return earlier.instances.stream()
                .anyMatch(instance -> instance.countsTowardsTarget() && !counting.contains(instance.id()));
    }

    /** Starts from a group with no instances, no cloud limits and no template. */
    public static final class Builder {
        private final String name;
        private final int min;
        private final int max;
        private int target;
        private int cloudMin;
        private int cloudMax = Integer.MAX_VALUE;
        private List<Instance> instances = List.of();
        private List<String> zones = List.of();
        private @Nullable NodeTemplate template;
        private List<Device> devices = List.of();
        private String templateVersion = "";
        private Labels options = Labels.NONE;
        private List<Hold> holds = List.of();
        private @Nullable LaunchFailure launchFailure;
        private @Nullable Double hourlyPrice;
        private String version = "";
        private boolean rebalancesZones;
        private boolean launchesByZone;
        private List<String> unprotected = List.of();
        private int protectedCount;
        private @Nullable PoolCatalog pool;

        private Builder(String name, int min, int max, int target) {
            this.name = name;
            this.min = min;
            this.max = max;
            this.target = target;
        }

        public Builder cloudBounds(int least, int most) {
            cloudMin = least;
            cloudMax = most;
            return this;
        }

        public Builder target(int value) {
            target = value;
            return this;
        }

        public Builder instances(List<Instance> value) {
            instances = List.copyOf(value);
            return this;
        }

        public Builder zones(List<String> value) {
            zones = List.copyOf(value);
            return this;
        }

        public Builder template(@Nullable NodeTemplate value) {
            template = value;
            return this;
        }

        public Builder devices(List<Device> value) {
            devices = List.copyOf(value);
            return this;
        }

        public Builder templateVersion(String value) {
            templateVersion = value;
            return this;
        }

        public Builder options(Labels value) {
            options = value;
            return this;
        }

        public Builder holds(List<Hold> value) {
            holds = List.copyOf(value);
            return this;
        }

        public Builder launchFailure(@Nullable LaunchFailure value) {
            launchFailure = value;
            return this;
        }

        public Builder hourlyPrice(@Nullable Double value) {
            hourlyPrice = value;
            return this;
        }

        public Builder version(String value) {
            version = value;
            return this;
        }

        public Builder rebalancesZones(boolean value) {
            rebalancesZones = value;
            return this;
        }

        public Builder launchesByZone(boolean value) {
            launchesByZone = value;
            return this;
        }

        public Builder unprotected(List<String> instanceIds) {
            unprotected = List.copyOf(instanceIds);
            return this;
        }

        public Builder protectedCount(int value) {
            protectedCount = value;
            return this;
        }

        public Builder pool(@Nullable PoolCatalog value) {
            pool = value;
            return this;
        }

        public NodeGroup build() {
            return new NodeGroup(
                    name,
                    /* min= */ Math.max(min, cloudMin),
                    /* max= */ Math.min(max, cloudMax),
                    cloudMin,
                    cloudMax,
                    target,
                    instances,
                    zones,
                    template,
                    devices,
                    templateVersion,
                    options,
                    holds,
                    launchFailure,
                    hourlyPrice,
                    version,
                    rebalancesZones,
                    launchesByZone,
                    unprotected,
                    protectedCount,
                    pool);
        }
    }
}
