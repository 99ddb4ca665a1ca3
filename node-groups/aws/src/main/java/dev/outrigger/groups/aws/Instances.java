package dev.outrigger.groups.aws;

import dev.outrigger.engine.group.Instance;
import java.util.Comparator;
import java.util.List;
import software.amazon.awssdk.services.autoscaling.model.AutoScalingGroup;

/** A group's instances in the engine's terms. */
final class Instances {
    private Instances() {}

    static List<Instance> of(AutoScalingGroup group) {
        return group.instances().stream()
                .map(instance -> Instance.of(
                        instance.instanceId(),
                        "aws:///" + instance.availabilityZone() + "/" + instance.instanceId(),
                        state(String.valueOf(instance.lifecycleStateAsString()))))
                .sorted(Comparator.comparing(Instance::id))
                .toList();
    }

    private static Instance.State state(String lifecycle) {
        return switch (lifecycle.split(":", 2)[0]) {
            case "Pending", "InService", "ReplacingRootVolume", "RootVolumeReplaced" -> Instance.State.LIVE;
            case "Terminating", "Terminated" -> Instance.State.ENDING;
            default -> Instance.State.SET_ASIDE;
        };
    }
}
