package dev.outrigger.groups.aws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Outcome;
import dev.outrigger.testbed.aws.AwsAccount;
import dev.outrigger.testbed.aws.AwsCall;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.AwsReply;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ZonalLaunchTest {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final String LAUNCH = "LaunchInstances";
    private static final String ZONE_B = "us-east-1b";

    private final EmulatedGroup group = new EmulatedGroup(AWS);

    @BeforeEach
    void createGroupInTwoZones() {
        group.create(0);
        AWS.account()
                .updateGroup(
                        group.name,
                        Map.of("AvailabilityZones.member.1", AwsAccount.ZONE, "AvailabilityZones.member.2", ZONE_B));
    }

    @ParameterizedTest
    @ValueSource(strings = {"command-17/b", "a token: that AWS would not take"})
    void launchesInTheZoneOnceForEachToken(String token) {
        assertThat(launch(2, token)).isEqualTo(Outcome.ACCEPTED);
        assertThat(launch(2, token)).isEqualTo(Outcome.ACCEPTED);

        assertThat(AWS.account().zones(group.name).values()).containsExactly(ZONE_B, ZONE_B);
        assertThat(group.read().target()).isEqualTo(2);
    }

    @Test
    void aLostResponseIsNotRetriedAndTheTokenRecoversIt() {
        AWS.proxy().once(LAUNCH, (call, forward) -> {
            forward.call();
            return AwsReply.HANG_UP;
        });

        assertThat(launch(1, "token")).isInstanceOf(Outcome.Unknown.class);
        assertThat(sent("ClientToken")).containsExactly("token");

        assertThat(launch(1, "token")).isEqualTo(Outcome.ACCEPTED);
        assertThat(launch(2, "token")).as("the token with another count").isInstanceOf(Outcome.Unknown.class);
        assertThat(AWS.account().desiredCapacity(group.name)).isEqualTo(1);
    }

    @ParameterizedTest(name = "room for {0}")
    @CsvSource({"1, accepted", "0, refused"})
    void aShortfallIsNotLeftToTheGroup(int room, String outcome) {
        AWS.proxy().limitCapacity(ZONE_B, room);

        assertThat(kind(launch(3, "token"))).isEqualTo(outcome);
        assertThat(AWS.account().desiredCapacity(group.name)).isEqualTo(room);
    }

    @ParameterizedTest(name = "{1} with the status {0} is {2}")
    @CsvSource({
        "200, InsufficientInstanceCapacity, refused",
        "200, VcpuLimitExceeded, refused",
        "200, RequestLimitExceeded, retryable",
        "200, UnauthorizedOperation, denied",
        "200, InternalError, unknown",
        "403, AccessDenied, denied",
        "400, UnsupportedOperation, denied",
        "400, ValidationError, denied",
        "400, Throttling, retryable",
        "500, IdempotentCallInProgress, unknown",
        "500, ResourceContention, unknown"
    })
    void eachErrorHasItsOutcome(int status, String code, String expected) {
        String why = "AWS says why. Encoded authorization failure message: abc";
        AWS.proxy()
                .always(
                        LAUNCH,
                        (call, forward) -> status == 200
                                ? AwsReply.result(
                                        call,
                                        "<Errors><member><ErrorCode>%s</ErrorCode><ErrorMessage>%s</ErrorMessage></member></Errors>"
                                                .formatted(code, why))
                                : AwsReply.error(call, status, code, why));

        Outcome outcome = launch(1, "token");

        assertThat(kind(outcome)).isEqualTo(expected);
        assertThat(outcome.message()).contains("autoscaling:LaunchInstances").endsWith("AWS says why.");
        assertThat(group.calls(LAUNCH)).isEqualTo(1);
    }

    @ParameterizedTest(name = "a second call that is {0}")
    @CsvSource({
        "filled, accepted, 100 100 50",
        "short, accepted, 100 100",
        "throttled, accepted, 100 100",
        "answered with nothing, unknown, 100 100"
    })
    void aLargeOrderIsSplitAndStopsAtTheFirstShortfall(String second, String outcome, String counts) {
        AWS.proxy().always(LAUNCH, (call, forward) -> switch (group.calls(LAUNCH) == 2 ? second : "filled") {
            case "filled" -> instances(call, Integer.parseInt(call.parameters().get("RequestedCapacity")));
            case "short" -> instances(call, 99);
            case "throttled" -> AwsReply.throttled(call);
            default -> AwsReply.result(call, "");
        });

        assertThat(kind(launch(250, "token"))).isEqualTo(outcome);
        assertThat(String.join(" ", sent("RequestedCapacity"))).isEqualTo(counts);

        List<String> tokens = sent("ClientToken");
        assertThat(tokens).doesNotHaveDuplicates();
        launch(250, "token");
        assertThat(sent("ClientToken").subList(tokens.size(), 2 * tokens.size()))
                .isEqualTo(tokens);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a launch template      | true  | ''
            suspended AZRebalance  | true  | <SuspendedProcesses><member><ProcessName>AZRebalance</ProcessName></member></SuspendedProcesses>
            suspended Launch       | false | <SuspendedProcesses><member><ProcessName>Launch</ProcessName></member></SuspendedProcesses>
            a launch configuration | false | <LaunchConfigurationName>old</LaunchConfigurationName>
            a warm pool            | false | <WarmPoolConfiguration><MinSize>0</MinSize></WarmPoolConfiguration>
            capacity in vCPUs      | false | <DesiredCapacityType>vcpu</DesiredCapacityType>
            """)
    void onlyAGroupThatAwsSupportsLaunchesByZone(String name, boolean expected, String xml) {
        group.rewriteDescription("<AutoScalingGroups><member>", "<AutoScalingGroups><member>" + xml);

        assertThat(group.read().launchesByZone()).isEqualTo(expected);
    }

    @ParameterizedTest(name = "a base of {0} and {1}% on demand")
    @CsvSource({"0, 100, true", "2, 100, true", "0, 0, true", "1, 0, false", "0, 50, false"})
    void aMixedGroupLaunchesByZoneOnlyWithOneMarket(int base, int percent, boolean expected) {
        group.rewriteDescription(
                "<AutoScalingGroups><member>",
                "<AutoScalingGroups><member><MixedInstancesPolicy>" + EmulatedGroup.distribution(base, percent, "")
                        + "</MixedInstancesPolicy>");

        assertThat(group.read().launchesByZone()).isEqualTo(expected);
    }

    @Test
    void aGroupInOneZoneHasNoZoneToChoose() {
        assertThat(new EmulatedGroup(AWS).create(0).read().launchesByZone()).isFalse();
    }

    @Test
    void doctorTestsThePermissionAndLaunchesNothing() {
        assertThat(group.provider().diagnoseObserver(group.deadline)).allMatch(Check::passed);
        assertThat(group.calls(LAUNCH)).isZero();
        assertThat(group.provider().diagnose(group.deadline)).allMatch(Check::passed);
        assertThat(group.calls(LAUNCH)).isEqualTo(1);
        assertThat(AWS.account().desiredCapacity(group.name)).isZero();

        AWS.proxy().always(LAUNCH, (call, forward) -> AwsReply.denied(call));

        assertThat(group.provider().diagnose(group.deadline))
                .filteredOn(check -> !check.passed())
                .singleElement()
                .satisfies(check -> assertThat(check.detail()).contains("autoscaling:LaunchInstances is missing"));
    }

    private Outcome launch(int count, String token) {
        try (AwsNodeGroups provider = group.provider()) {
            return provider.launchInZone(
                    NodeGroup.builder(group.name, 0, 5, 0).build(), ZONE_B, count, token, group.deadline);
        }
    }

    private static List<String> sent(String parameter) {
        return AWS.proxy().calls().stream()
                .filter(call -> call.action().equals(LAUNCH))
                .map(call -> call.parameters().get(parameter))
                .toList();
    }

    private static AwsReply instances(AwsCall call, int count) {
        return AwsReply.result(
                call,
                "<Instances><member><InstanceIds>" + "<member>i-1</member>".repeat(count)
                        + "</InstanceIds></member></Instances>");
    }

    private static String kind(Outcome outcome) {
        if (outcome instanceof Outcome.Refused refused) {
            return refused.denied() ? "denied" : refused.retryable() ? "retryable" : "refused";
        }
        return outcome instanceof Outcome.Unknown ? "unknown" : "accepted";
    }
}
