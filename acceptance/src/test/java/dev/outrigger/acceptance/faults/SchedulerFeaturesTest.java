package dev.outrigger.acceptance.faults;

import static dev.outrigger.acceptance.faults.Installation.workload;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.Poll;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.cluster.Admin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Devices and ProvisioningRequests on a real control plane, with the shipped RBAC and default timers. */
class SchedulerFeaturesTest {
    private static final String TRAINER = "/apis/apps/v1/namespaces/default/deployments/trainer";
    private static final String CLAIMS = "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims";
    private static final String REQUESTS = "/apis/autoscaling.x-k8s.io/v1/namespaces/default/provisioningrequests/";

    private static final String CLASS_AND_TEMPLATE = """
            {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu},
              spec: {selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]}}
            ---
            {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: large-gpu},
              spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu, selectors: [{cel: {expression:
                "device.capacity['gpu.example.com'].memory.isGreaterThan(quantity('20Gi'))"}}]}}]}}}}
            """;

    /** The conditions are validated as every {@code metav1.Condition} is. */
    private static final String REQUEST_CRD = """
            apiVersion: apiextensions.k8s.io/v1
            kind: CustomResourceDefinition
            metadata:
              name: provisioningrequests.autoscaling.x-k8s.io
            spec:
              group: autoscaling.x-k8s.io
              scope: Namespaced
              names: {kind: ProvisioningRequest, plural: provisioningrequests}
              versions:
              - name: v1
                served: true
                storage: true
                subresources: {status: {}}
                schema:
                  openAPIV3Schema:
                    type: object
                    properties:
                      spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      status:
                        type: object
                        properties:
                          conditions:
                            type: array
                            x-kubernetes-list-type: map
                            x-kubernetes-list-map-keys: [type]
                            items:
                              type: object
                              required: [type, status, reason, message, lastTransitionTime]
                              properties:
                                type: {type: string}
                                status: {type: string, enum: ['True', 'False', Unknown]}
                                reason: {type: string, pattern: '^[A-Za-z]+$'}
                                message: {type: string, maxLength: 32768}
                                lastTransitionTime: {type: string, format: date-time}
            """;

    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    @TempDir
    Path folder;

    @AutoClose
    private Installation outrigger;

    private Admin admin;

    @Test
    void aGroupWithDevicesGrowsFromZeroAndReturnsToIt() throws IOException {
        install("""
                nodeDevices:
                - {nodeSelector: {kubernetes.io/os: linux}, driver: gpu.example.com, count: 2, capacity: {memory: 24Gi}}
                """);
        admin.apply(CLASS_AND_TEMPLATE);
        admin.create(workload("trainer", "100m")
                .add("/spec/resourceClaims", "{name: gpu, resourceClaimTemplateName: large-gpu}")
                .deployment(3));
        Poll.until("the pods have their claims", () -> admin.list(CLAIMS).size() == 3);
        admin.awaitUnschedulable("trainer", 3);

        outrigger.scan().report();
        JsonNode beforeTheDriver = outrigger.scan().report();

        assertThat(outrigger.target()).as("%s", beforeTheDriver).isEqualTo(2);

        outrigger.liveNodes().forEach(node -> publishGpus(node, 2));
        admin.awaitRunning("trainer", 3);
        outrigger.runFor(ofMinutes(24));

        assertThat(outrigger.launches()).isEqualTo(2);
        assertThat(outrigger.target())
                .as("nodes whose CPUs are idle, and whose devices are not")
                .isEqualTo(2);

        admin.patch(TRAINER, "spec: {replicas: 0}");
        admin.awaitRunning("trainer", 0);
        outrigger.runUntil(ofMinutes(24), () -> outrigger.target() == 0);
    }

    @Test
    void anAtomicRequestGetsAllItsNodesAndGivesThemBackIfNoPodComes() throws IOException {
        install("");
        admin.apply(REQUEST_CRD);
        admin.apply("""
                {apiVersion: v1, kind: PodTemplate, metadata: {name: worker},
                  template: {spec: {containers: [{name: main, image: never-pulled, resources: {requests: {cpu: 3}}}]}}}
                """);
        request("fits", 3);
        request("too-large", 11);

        outrigger.scanUntil(() -> conditionsOf("fits").contains("Provisioned True"));

        assertThat(outrigger.launches()).isEqualTo(3);
        assertThat(conditionsOf("too-large")).containsExactly("Accepted True", "Provisioned False");

        outrigger.runUntil(ofMinutes(32), () -> outrigger.target() == 0);

        assertThat(conditionsOf("fits")).contains("BookingExpired True");
        assertThat(outrigger.launches()).isEqualTo(3);
    }

    private void install(String settings) throws IOException {
        outrigger = new Installation(AWS, folder, 0, settings).inProcess();
        admin = outrigger.admin;
    }

    private void publishGpus(String node, int count) {
        admin.apply("""
                {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: %1$s},
                  spec: {driver: gpu.example.com, nodeName: %1$s, pool: {name: %1$s, generation: 1, resourceSliceCount: 1}, devices: %2$s}}
                """.formatted(
                        node,
                        IntStream.range(0, count)
                                .mapToObj(index -> "{name: gpu-" + index + ", capacity: {memory: {value: 24Gi}}}")
                                .toList()));
    }

    private void request(String name, int pods) {
        admin.apply("""
                {apiVersion: autoscaling.x-k8s.io/v1, kind: ProvisioningRequest, metadata: {name: %s},
                  spec: {provisioningClassName: best-effort-atomic-scale-up.autoscaling.x-k8s.io,
                    podSets: [{count: %d, podTemplateRef: {name: worker}}]}}
                """.formatted(name, pods));
    }

    private List<String> conditionsOf(String request) {
        return admin.get(REQUESTS + request)
                .at("/status/conditions")
                .valueStream()
                .map(condition -> condition.path("type").asText() + " "
                        + condition.path("status").asText())
                .toList();
    }
}
