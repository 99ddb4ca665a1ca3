package dev.outrigger.groups.machineapi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.MissingNode;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.testbed.cluster.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TemplateBuilderTest {
    private final List<String> notices = new ArrayList<>();

    @Test
    void readsTheCapacityAnnotations() {
        NodeTemplate node = buildTemplate("""
                metadata:
                  annotations:
                    capacity.cluster-autoscaler.kubernetes.io/cpu: "16"
                    capacity.cluster-autoscaler.kubernetes.io/memory: 128G
                    capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk: 100Gi
                    capacity.cluster-autoscaler.kubernetes.io/maxPods: "200"
                    capacity.cluster-autoscaler.kubernetes.io/gpu-type: amd.com/gpu
                    capacity.cluster-autoscaler.kubernetes.io/gpu-count: "2"
                    capacity.cluster-autoscaler.kubernetes.io/labels: kubernetes.io/arch=arm64, tier=
                    capacity.cluster-autoscaler.kubernetes.io/taints: a=b:NoSchedule,c:NoExecute
                    capacity.cluster-autoscaler.kubernetes.io/csi-driver: ebs.csi.aws.com=25
                spec: {template: {metadata: {labels: {node-role.kubernetes.io/worker: "", private: machine}}}}
                """);

        assertThat(node.allocatable())
                .isEqualTo(Resources.parse(Map.of(
                        "cpu",
                        "16",
                        "memory",
                        "128G",
                        "ephemeral-storage",
                        "100Gi",
                        "pods",
                        "200",
                        "amd.com/gpu",
                        "2")));
        assertThat(node.labels().asMap())
                .isEqualTo(Map.of(
                        "kubernetes.io/os",
                        "linux",
                        "kubernetes.io/arch",
                        "arm64",
                        "tier",
                        "",
                        "node-role.kubernetes.io/worker",
                        ""));
        assertThat(node.taints()).containsExactly(Taint.parse("a=b:NoSchedule"), Taint.parse("c:NoExecute"));
        assertThat(node.attachLimits().get("ebs.csi.aws.com")).isEqualTo(25);
    }

    @Test
    void readsOpenShiftsOlderAnnotationsAndItsMachineTemplate() {
        NodeTemplate node = buildTemplate("""
                metadata:
                  annotations: {machine.openshift.io/vCPU: "4", machine.openshift.io/memoryMb: "16384", machine.openshift.io/GPU: "0"}
                spec: {template: {spec: {metadata: {labels: {tier: infra}}, taints: [{key: infra, effect: NoSchedule}]}}}
                """);

        assertThat(node.allocatable()).isEqualTo(Resources.parse(Map.of("cpu", "4", "memory", "16Gi", "pods", "110")));
        assertThat(node.labels().get("tier")).isEqualTo("infra");
        assertThat(node.taints()).containsExactly(Taint.parse("infra:NoSchedule"));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the annotation replaces the same key and effect | team=b:NoSchedule | Always           | [team=b:NoSchedule]
            another effect is another taint                 | team=b:NoExecute  | Always           | [team=a:NoSchedule, team=b:NoExecute]
            a taint that is set only once does not last     | ''                | OnInitialization | []
            unless the annotation repeats it                | team=a:NoSchedule | OnInitialization | [team=a:NoSchedule]
            """)
    void mergesTheTaintsOfTheAnnotationAndTheMachine(
            String name, String annotation, String propagation, String expected) {
        NodeTemplate node = buildTemplate(annotated("taints", annotation) + """
                spec: {template: {spec: {taints: [{key: team, value: a, effect: NoSchedule, propagation: %s}]}}}
                """.formatted(propagation));

        assertThat(node.taints()).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            labels     | team=a,spot,tier=web      | team=a,tier=web | spot
            labels     | =a,team=a                 | team=a          | =a
            taints     | team=a,spot:NoExecute     | spot:NoExecute  | team=a
            csi-driver | ebs=many,efs.csi.io=25    | efs.csi.io=25   | many
            """)
    void aMalformedItemIsNamedAndTheOthersAreKept(String name, String value, String validItems, String malformed) {
        NodeTemplate node = buildTemplate(annotated(name, value));

        assertThat(node)
                .isEqualTo(buildTemplate(annotated(name, validItems)))
                .isNotEqualTo(buildTemplate(annotated(name, "")));
        assertThat(notices).singleElement().asString().contains("kubernetes.io/" + name + " is ignored", malformed);
    }

    @Test
    void theLastValueOfARepeatedLabelCounts() {
        assertThat(buildTemplate(annotated("labels", "team=a,team=b")).labels().get("team"))
                .isEqualTo("b");
    }

    @ParameterizedTest
    @CsvSource({"memory, 16 gigs", "gpu-count, two"})
    void anInvalidAmountIsNamed(String name, String value) {
        assertThatThrownBy(() -> buildTemplate(annotated(name, value)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining("kubernetes.io/" + name + " is invalid");
    }

    @Test
    void aGroupThatNamesADriverHasItsGpusAsDevices() {
        String yaml = annotated("dra-driver", "gpu.nvidia.com").stripTrailing()
                + "\n    capacity.cluster-autoscaler.kubernetes.io/gpu-count: '2'";

        assertThat(TemplateBuilder.devices(new Scalable(Flavor.CLUSTER_API, Scalable.SET, Json.parse(yaml))))
                .map(Device::driver)
                .containsExactly("gpu.nvidia.com", "gpu.nvidia.com");
        assertThat(buildTemplate(yaml).allocatable().get("nvidia.com/gpu")).isZero();
    }

    /** A group that states its size, with one more capacity annotation. */
    private static String annotated(String name, String value) {
        return """
                metadata:
                  annotations:
                    machine.openshift.io/vCPU: "4"
                    machine.openshift.io/memoryMb: "16384"
                    capacity.cluster-autoscaler.kubernetes.io/%s: "%s"
                """.formatted(name, value);
    }

    private NodeTemplate buildTemplate(String yaml) {
        Scalable scalable = new Scalable(Flavor.CLUSTER_API, Scalable.SET, Json.parse(yaml));
        return new TemplateBuilder(scalable, MissingNode.getInstance(), notices::add)
                .node()
                .orElseThrow();
    }
}
