package dev.outrigger.simulator.scenarios;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.PodTemplate;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.simulator.cloud.BootOutcome;
import dev.outrigger.simulator.cloud.TestGroup;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An atomic ProvisioningRequest, in a cloud that does not deliver all of its nodes. */
class GangTest extends DefaultScenario {
    @Test
    void aPartThatCameIsGivenBackAndTheWholeComesOnceTheCloudHasCapacity() {
        givenABusyNode();
        TestGroup scarce = simulation.group("scarce", 0, 2).failLaunches("InsufficientInstanceCapacity");
        givenARequestFor(11);

        simulation.run(ofMinutes(15));

        assertThat(general.target()).as(trace()).isEqualTo(1);

        simulation.run(ofHours(4));

        assertThat(launches()).as("four attempts at nine nodes").hasSize(36);

        scarce.clearFaults();
        until(this::isProvisioned);
    }

    @ParameterizedTest
    @EnumSource(names = {"JOINS_TAINTED", "JOINS_SMALLER", "NEVER_REGISTERS", "NEVER_READY"})
    void nodesThatAreOfNoUseAreNotBoughtAgainAndAgain(BootOutcome fault) {
        givenABusyNode();
        general.launching(fault);
        givenARequestFor(4);

        simulation.run(ofHours(3));

        assertThat(launches()).hasSize(4);
        assertThat(general.target()).isEqualTo(1);

        general.clearFaults();
        until(this::isProvisioned);
    }

    private boolean isProvisioned() {
        return scan().plan().answers().stream()
                .anyMatch(request ->
                        request.since(ProvisioningRequest.PROVISIONED).isPresent());
    }

    private void givenARequestFor(int nodes) {
        PodShape fillsANode =
                PodShape.builder().requests(Resources.of(3000, 1 << 30)).build();
        simulation.cluster().add(new PodTemplate(Pod.placeholder("shop", "worker", Labels.NONE, fillsANode, null)));
        simulation
                .cluster()
                .add(new ProvisioningRequest(
                        "shop",
                        "job",
                        "autoscaling.x-k8s.io/v1",
                        "1",
                        simulation.timeline().now(),
                        ProvisioningRequest.ATOMIC,
                        Labels.NONE,
                        List.of(new ProvisioningRequest.PodSet("worker", nodes)),
                        List.of()));
    }
}
