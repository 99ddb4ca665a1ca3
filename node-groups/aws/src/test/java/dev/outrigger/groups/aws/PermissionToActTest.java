package dev.outrigger.groups.aws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.NamedGroup;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.AwsReply;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PermissionToActTest {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final String TAG = "k8s.io/cluster-autoscaler/shop";

    private final EmulatedGroup group = new EmulatedGroup(AWS);
    private final AwsNodeGroups provider = EmulatedGroup.provider(
            AWS.endpoint(),
            EmulatedGroup.named(new NamedGroup(0, 5, group.name)).with(ProviderOptions.CLUSTER_NAME, "shop"));

    @Test
    void aTaggedGroupPassesAndIsLeftAsItWas() {
        NodeGroup seen = group.create("m5.large", 1, Map.of(TAG, "owned")).read();
        AWS.proxy().permitChangesOnlyWithTag(TAG);

        assertThat(check(seen)).isEqualTo(Outcome.ACCEPTED);
        assertThat(provider.diagnose(group.deadline)).allMatch(Check::passed);
        assertThat(provider.diagnoseObserver(group.deadline)).allMatch(Check::passed);
        assertThat(group.read()).isEqualTo(seen);
    }

    @Test
    void aGroupWithoutTheTagFailsTheCheckAndDoctorAsItsTerminationWould() {
        NodeGroup seen = group.create(1).read();
        AWS.proxy().permitChangesOnlyWithTag(TAG);

        assertDenied(check(seen), "autoscaling:SetInstanceProtection", "no identity-based policy", TAG);
        assertThat(provider.diagnose(group.deadline))
                .filteredOn(check -> !check.passed())
                .singleElement()
                .extracting(Check::detail)
                .asString()
                .contains("no identity-based policy", TAG);
        assertDenied(
                provider.terminate(seen, seen.instances().get(0), group.deadline),
                "autoscaling:TerminateInstanceInAutoScalingGroup",
                "no identity-based policy");
    }

    @Test
    void observeModeReportsTheMissingTagWithoutTryingAChange() {
        group.create(0);

        assertThat(provider.diagnoseObserver(group.deadline))
                .filteredOn(check -> !check.passed())
                .singleElement()
                .extracting(Check::detail)
                .asString()
                .contains(TAG);
        assertThat(AWS.proxy().calls()).allMatch(call -> call.action().matches("Describe.*|GetProducts"));
    }

    @Test
    void aPolicyWithoutATagConditionNeedsNoTag() {
        assertThat(check(group.create(1).read())).isEqualTo(Outcome.ACCEPTED);
        assertThat(provider.diagnose(group.deadline)).allMatch(Check::passed);
    }

    @Test
    void aServerErrorDuringTheCheckIsRetryable() {
        NodeGroup seen = group.create(1).read();
        AWS.proxy()
                .always("SetInstanceProtection", (call, forward) -> AwsReply.error(call, 500, "InternalFailure", "no"));

        assertThat(check(seen))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        refused -> assertThat(refused.retryable()).isTrue());
    }

    private Outcome check(NodeGroup seen) {
        return provider.checkTerminate(seen, seen.instances().get(0), group.deadline);
    }

    private static void assertDenied(Outcome outcome, String... fragments) {
        assertThat(outcome).isEqualTo(Outcome.Refused.denied(outcome.message()));
        assertThat(outcome.message()).contains(fragments);
    }
}
