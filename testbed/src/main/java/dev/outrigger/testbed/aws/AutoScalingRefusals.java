package dev.outrigger.testbed.aws;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Rejects the changes to a group that AWS rejects but the emulator accepts. */
final class AutoScalingRefusals {
    private static final String PROTECT = "SetInstanceProtection";
    private static final Set<String> CHANGES =
            Set.of(PROTECT, FakeLaunches.ACTION, "SetDesiredCapacity", "TerminateInstanceInAutoScalingGroup");
    private static final Set<String> PROTECTABLE = Set.of("InService", "EnteringStandby", "Standby");
    private static final int MAX_IDS = 50;

    private final AwsAccount account;
    private volatile @Nullable String requiredTag;

    AutoScalingRefusals(AwsAccount account) {
        this.account = account;
    }

    void requireTag(@Nullable String key) {
        requiredTag = key;
    }

    @Nullable
    AwsReply of(AwsCall call) {
        String tag = requiredTag;
        boolean protects = call.action().equals(PROTECT);
        if (!protects && (tag == null || !CHANGES.contains(call.action()))) {
            return null;
        }
        DescribedGroup group = DescribedGroup.all(account).stream()
                .filter(described -> isAbout(call, described))
                .findFirst()
                .orElse(null);
        if (tag != null && (group == null || !group.tagKeys().contains(tag))) {
            return AwsReply.error(
                    call,
                    403,
                    "AccessDenied",
                    "User: " + call.accessKey() + " is not authorized to perform: " + call.iamAction()
                            + " because no identity-based policy allows the " + call.iamAction() + " action");
        }
        String error = protects ? protectionError(call, group) : null;
        return error == null ? null : AwsReply.error(call, 400, "ValidationError", error);
    }

    private static boolean isAbout(AwsCall call, DescribedGroup group) {
        return group.name().equals(call.parameters().get("AutoScalingGroupName"))
                || group.instances().stream()
                        .anyMatch(member -> member.id().equals(call.parameters().get("InstanceId")));
    }

    private static @Nullable String protectionError(AwsCall call, @Nullable DescribedGroup group) {
        List<String> ids = call.parameters().entrySet().stream()
                .filter(parameter -> parameter.getKey().startsWith("InstanceIds.member."))
                .map(Map.Entry::getValue)
                .toList();
        if (group == null) {
            return "AutoScalingGroup name not found";
        }
        if (ids.isEmpty() || ids.size() > MAX_IDS) {
            return "The number of instance IDs must be between 1 and " + MAX_IDS + ".";
        }
        for (String id : ids) {
            DescribedGroup.Member member = group.instances().stream()
                    .filter(instance -> instance.id().equals(id))
                    .findFirst()
                    .orElse(null);
            if (member == null) {
                return "The instance " + id + " is not part of Auto Scaling group " + group.name() + ".";
            }
            if (!PROTECTABLE.contains(member.lifecycle())) {
                return "The instance " + id + " is not in InService or EnteringStandby or Standby.";
            }
        }
        return null;
    }
}
