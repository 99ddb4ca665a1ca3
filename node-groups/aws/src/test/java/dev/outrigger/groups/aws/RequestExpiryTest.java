package dev.outrigger.groups.aws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.LaunchResult;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.testbed.aws.AwsEmulator;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A change that is held up between the function and AWS. The proxy refuses old signatures, as AWS documents. */
class RequestExpiryTest {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final String RESIZE = "SetDesiredCapacity";
    private static final String TERMINATE = "TerminateInstanceInAutoScalingGroup";

    @ParameterizedTest(name = "signatures last {0} minutes: {1} calls")
    @CsvSource({"15, 1", "5, 2", "1, 3"})
    void aChangeThatArrivesInTimeIsMadeOnce(int minutes, int calls) {
        EmulatedGroup group = new EmulatedGroup(AWS).create(2);
        NodeGroup seen = group.read();
        AWS.proxy().acceptSignaturesFor(Duration.ofMinutes(minutes));

        Outcome outcome = group.provider()
                .terminate(seen, seen.instances().get(0), group.deadline.withExpiry(() -> Duration.ofSeconds(30)));

        assertThat(outcome).isEqualTo(Outcome.ACCEPTED);
        assertThat(group.calls(TERMINATE)).isEqualTo(calls);
        assertThat(group.read().target()).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {RESIZE, TERMINATE})
    void aChangeToAGroupThatArrivesLateIsRefused(String action) {
        EmulatedGroup group = new EmulatedGroup(AWS).create(2);
        NodeGroup seen = group.read();
        Deadline deadline = group.deadline.withExpiry(heldUp(action));

        Outcome outcome = action.equals(RESIZE)
                ? group.provider().resize(seen, 1, deadline)
                : group.provider().terminate(seen, seen.instances().get(0), deadline);

        assertThat(outcome)
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        refused -> assertThat(refused.retryable()).isTrue());
        assertThat(group.calls(action)).isOne();
        assertThat(group.read().target()).isEqualTo(2);
    }

    @Test
    void aLaunchInAPoolThatArrivesLateIsRefused() {
        EmulatedPool pool = new EmulatedPool(AWS, "m5");
        assertThat(pool.pools.hasLaunchedBefore(pool.deadline)).isFalse();
        String prepared = pool.prepare("token-1", 1, EmulatedPool.onDemand("m5.large", EmulatedPool.A));

        List<LaunchResult> results =
                pool.pools.launch(List.of(prepared), pool.deadline.withExpiry(heldUp("CreateFleet")));

        assertThat(((LaunchResult.Failed) results.get(0)).outcome()).isInstanceOf(Outcome.Refused.class);
        assertThat(AWS.proxy().actions()).containsOnlyOnce("ec2:CreateFleet");
        assertThat(pool.eks.fleets().launched()).isEmpty();
        assertThat(pool.pools.hasLaunchedBefore(pool.deadline)).isTrue();
    }

    /** An expiry 30 s ahead, and a call that takes a minute to arrive. The proxy ages the signature, so that the test need not wait. */
    private static Deadline heldUp(String action) {
        AtomicReference<Duration> left = new AtomicReference<>(Duration.ofSeconds(30));
        AWS.proxy().once(action, (call, forward) -> {
            left.set(Duration.ofSeconds(-30));
            AWS.proxy().acceptSignaturesFor(Duration.ofMinutes(14));
            return forward.call();
        });
        return left::get;
    }
}
