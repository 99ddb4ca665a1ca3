package dev.outrigger.groups.machineapi;

import static dev.outrigger.groups.machineapi.GroupFixture.NAME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.testbed.machineapi.MachineApi;
import dev.outrigger.testbed.machineapi.Release;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The testbed's CRDs refuse what the real ones do. With {@code -Dmachine.crds}, these cases run on the real ones. */
class CrdValidationTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CLUSTER_API_1_10 | spec: {taints: [{key: a b, effect: NoSchedule, propagation: Always}]} | spec.taints[0].key
            CLUSTER_API_1_14 | status: {nodeRef: {name: Node_1}}                                     | status.nodeRef.name
            OPENSHIFT        | status: {conditions: [{type: Ready}]}                                 | lastTransitionTime
            """)
    void aMachineWithAnInvalidFieldIsRefused(Release release, String patch, String field) {
        MachineApi api = GroupFixture.of(release, 1).api;

        assertThatThrownBy(() -> api.patch("Machine", "machine-1", patch)).hasMessageContainingAll("422", field);
    }

    @Test
    void openShiftsAuthorityChangesOnlyByWayOfMigratingAndIsNeverRemoved() {
        MachineApi api = GroupFixture.openShift(0).api;
        setAuthority(api, "MachineAPI");

        assertThatThrownBy(() -> setAuthority(api, "ClusterAPI")).hasMessageContaining("422");
        assertThatThrownBy(() -> setAuthority(api, "null")).hasMessageContaining("422");
        setAuthority(api, "Migrating");
        assertThat(setAuthority(api, "ClusterAPI")).isEqualTo("ClusterAPI");
    }

    private static String setAuthority(MachineApi api, String authority) {
        return api.patch("MachineSet", NAME, "status: {replicas: 0, authoritativeAPI: " + authority + "}")
                .at("/status/authoritativeAPI")
                .asText();
    }
}
