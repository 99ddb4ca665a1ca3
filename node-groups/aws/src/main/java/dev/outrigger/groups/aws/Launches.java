package dev.outrigger.groups.aws;

import dev.outrigger.engine.ServiceException;
import dev.outrigger.engine.port.Deadline;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;
import software.amazon.awssdk.services.autoscaling.model.LaunchConfiguration;
import software.amazon.awssdk.services.autoscaling.model.LaunchTemplateOverrides;
import software.amazon.awssdk.services.autoscaling.model.LaunchTemplateSpecification;

/** Works out what a group launches, from its launch configuration, launch template or mixed instances policy. */
final class Launches {
    /** Every kind of machine that the group may launch, and the number of the launch template version behind them. */
    record Resolved(List<Launch> launches, String version) {}

    private final AutoScaling autoScaling;
    private final Clients clients;
    private final Map<String, LaunchConfiguration> configurations = new ConcurrentHashMap<>();
    private @Nullable Ec2Catalog catalog;

    Launches(AutoScaling autoScaling, Clients clients) {
        this.autoScaling = autoScaling;
        this.clients = clients;
    }

    Resolved resolve(AutoScalingGroup group, Deadline deadline) {
        LaunchTemplateSpecification template = template(group);
        if (template == null) {
            return new Resolved(List.of(configured(group, deadline)), "");
        }
        return catalog().resolve(template, overrides(group), deadline);
    }

    private Launch configured(AutoScalingGroup group, Deadline deadline) {
        if (group.launchConfigurationName() == null) {
            throw new ServiceException("it has neither a launch template nor a launch configuration");
        }
        LaunchConfiguration configuration = configurations.computeIfAbsent(
                group.launchConfigurationName(), name -> autoScaling.launchConfiguration(name, deadline));
        Map<String, Integer> volumes = new HashMap<>();
        configuration.blockDeviceMappings().stream()
                .filter(device -> device.ebs() != null && device.ebs().volumeSize() != null)
                .forEach(device -> volumes.put(device.deviceName(), device.ebs().volumeSize()));
        MachineType type =
                catalog().types(List.of(configuration.instanceType()), deadline).get(0);
        return new Launch(
                type,
                type.cpus(),
                volumes,
                Launch.Market.of(
                        configuration.spotPrice() == null
                                        || configuration.spotPrice().isEmpty()
                                ? null
                                : "spot",
                        configuration.placementTenancy()));
    }

    private synchronized Ec2Catalog catalog() {
        if (catalog == null) {
            catalog = new Ec2Catalog(clients);
        }
        return catalog;
    }

    /** What the group launches from, apart from the version. */
    static String describe(AutoScalingGroup group) {
        LaunchTemplateSpecification template = template(group);
        return template == null
                ? String.valueOf(group.launchConfigurationName())
                : template.launchTemplateId() + overrides(group);
    }

    /**
     * The launch template version without asking EC2. For {@code $Latest} or {@code $Default} that is the newest among
     * the instances, so a node that the engine remembers is dropped if the alias has moved on when the group is empty.
     */
    static String versionInUse(AutoScalingGroup group) {
        LaunchTemplateSpecification template = template(group);
        if (template == null) {
            return "";
        }
        if (isNumber(template.version())) {
            return template.version();
        }
        return group.instances().stream()
                .map(instance -> instance.launchTemplate())
                .filter(used -> used != null
                        && Objects.equals(used.launchTemplateId(), template.launchTemplateId())
                        && isNumber(used.version()))
                .map(LaunchTemplateSpecification::version)
                .max(Comparator.comparingLong(Long::parseLong))
                .orElse("");
    }

    /** The IDs of the instances in service, less those that are known to come from an earlier launch template. */
    static Stream<String> currentInstances(AutoScalingGroup group) {
        LaunchTemplateSpecification template = template(group);
        return group.instances().stream()
                .filter(instance -> "InService".equals(instance.lifecycleStateAsString()))
                .filter(instance -> template == null
                        ? Objects.equals(instance.launchConfigurationName(), group.launchConfigurationName())
                        : instance.launchTemplate() != null
                                && Objects.equals(
                                        instance.launchTemplate().launchTemplateId(), template.launchTemplateId())
                                && (!isNumber(template.version())
                                        || template.version()
                                                .equals(instance.launchTemplate()
                                                        .version())))
                .map(instance -> instance.instanceId());
    }

    static boolean isNumber(@Nullable String version) {
        return version != null && version.matches("\\d+");
    }

    static List<LaunchTemplateOverrides> overrides(AutoScalingGroup group) {
        return isMixed(group) ? group.mixedInstancesPolicy().launchTemplate().overrides() : List.of();
    }

    private static @Nullable LaunchTemplateSpecification template(AutoScalingGroup group) {
        return isMixed(group)
                ? group.mixedInstancesPolicy().launchTemplate().launchTemplateSpecification()
                : group.launchTemplate();
    }

    private static boolean isMixed(AutoScalingGroup group) {
        return group.mixedInstancesPolicy() != null
                && group.mixedInstancesPolicy().launchTemplate() != null;
    }
}
