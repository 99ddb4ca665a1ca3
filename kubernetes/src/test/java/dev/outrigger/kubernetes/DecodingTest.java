package dev.outrigger.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Controller;
import dev.outrigger.engine.model.CsiDriver;
import dev.outrigger.engine.model.CsiNode;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.ExpanderPriorities;
import dev.outrigger.engine.model.HostPort;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.LimitRange;
import dev.outrigger.engine.model.NodeSelector;
import dev.outrigger.engine.model.OtherAutoscaler;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.Requirement;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.RuntimeClass;
import dev.outrigger.engine.model.SchedulingGroup;
import dev.outrigger.engine.model.Selector;
import dev.outrigger.engine.model.StorageCapacity;
import dev.outrigger.engine.model.StorageClass;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.Toleration;
import dev.outrigger.engine.model.Volume;
import dev.outrigger.engine.model.VolumeClaim;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DecodingTest {
    private static final String MAIN = "containers: [{name: main}]";

    private static Arguments pod(String name, String body, Function<Pod, Object> part, Object expected) {
        return arguments(
                Named.of(name, "kind: Pod\n" + (body.contains("metadata:") ? "" : "metadata: {name: p}\n") + body),
                part,
                expected);
    }

    static Stream<Arguments> pods() {
        Function<Pod, Object> cpu = pod -> pod.shape().requests().cpu();
        String resized =
                "spec: {containers: [{name: a, resources: {requests: {cpu: 8}}}]}\nstatus:\n  containerStatuses: [{name: a, %s}]\n";
        return Stream.of(
                pod(
                        "a pod that is resized as a whole holds the larger amount",
                        "spec: {resources: {requests: {cpu: 1}}, containers: [{name: a}]}\nstatus: {resources: {requests: {cpu: 3}}}",
                        cpu,
                        3000L),
                pod(
                        "Gt tolerates a larger number, and Lt a smaller one",
                        "spec: {tolerations: [{key: sla, operator: Gt, value: '950'}, {key: sla, operator: Lt, value: '10'}], "
                                + MAIN + "}",
                        pod -> Stream.of("951", "950", "9", "high")
                                .map(value -> pod.shape().tolerates(Taint.of("sla", value, Taint.NO_SCHEDULE)))
                                .toList(),
                        List.of(true, false, true, false)),
                pod(
                        "a scheduling group",
                        "spec: {schedulingGroup: {podGroupName: training}, " + MAIN + "}",
                        pod -> pod.shape().schedulingGroup(),
                        "training"),
                pod(
                        "a sidecar's requests add to the containers'",
                        "spec: {initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 1}}}, {resources: {requests: {cpu: 0.5}}}], containers: [{resources: {limits: {cpu: 2}}}]}",
                        cpu,
                        3000L),
                pod(
                        "pod-level requests win, and overhead adds",
                        "spec: {" + MAIN + ", resources: {requests: {cpu: 2}}, overhead: {cpu: 100m}}",
                        cpu,
                        2100L),
                pod(
                        "a shrinking pod still holds the larger amount",
                        resized.formatted("allocatedResources: {cpu: 9}"),
                        cpu,
                        9000L),
                pod(
                        "a refused resize does not count",
                        resized.formatted("resources: {requests: {cpu: 1}}")
                                + "  conditions: [{type: PodResizePending, reason: Infeasible}]",
                        cpu,
                        1000L),
                pod(
                        "ports on the host's network, of sidecars but not of other init containers",
                        "spec: {hostNetwork: true, containers: [{ports: [{containerPort: 80}]}], initContainers: [{ports: [{containerPort: 1}]}, {restartPolicy: Always, ports: [{containerPort: 53, protocol: UDP}]}]}",
                        pod -> pod.shape().hostPorts(),
                        List.of(new HostPort("UDP", "0.0.0.0", 53), new HostPort("TCP", "0.0.0.0", 80))),
                pod(
                        "an ephemeral volume's claim",
                        "spec: {" + MAIN
                                + ", volumes: [{ephemeral: {}, name: v}, {persistentVolumeClaim: {claimName: c}}]}",
                        Pod::claims,
                        List.of("c", "p-v")),
                pod(
                        "memory is not local storage",
                        "spec: {" + MAIN
                                + ", volumes: [{name: a, emptyDir: {}}, {name: b, emptyDir: {medium: Memory}}, {name: c, hostPath: {}}, {name: d, emptyDir: null}]}",
                        pod -> pod.shape().localVolumes(),
                        List.of("a", "c")),
                pod(
                        "what the engine cannot judge",
                        "spec: {" + MAIN + ", volumes: [{cinder: {}}]}",
                        pod -> pod.shape().unmodelled(),
                        List.of("an inline cinder volume")),
                pod(
                        "a bound DaemonSet pod drops its affinity",
                        "metadata: {name: p, ownerReferences: [{kind: DaemonSet, name: d, controller: true}]}\nspec: {"
                                + MAIN
                                + ", nodeName: n, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}}",
                        pod -> pod.shape().nodeAffinity() == null,
                        true),
                pod(
                        "another group's StatefulSet is not built in",
                        "metadata: {name: p, ownerReferences: [{kind: Job, name: j}, {apiVersion: apps.kruise.io/v1, kind: StatefulSet, name: s, controller: true}]}\nspec: {"
                                + MAIN + "}",
                        Pod::controller,
                        new Owner("StatefulSet", "s", false)),
                pod(
                        "a gated pod is not unschedulable",
                        "spec: {" + MAIN
                                + "}\nstatus: {phase: Pending, conditions: [{type: PodScheduled, status: False, reason: SchedulingGated}]}",
                        Pod::status,
                        Pod.Status.PENDING),
                pod(
                        "an unschedulable pod",
                        "spec: {" + MAIN
                                + "}\nstatus: {phase: Pending, conditions: [{type: PodScheduled, status: False, reason: Unschedulable}]}",
                        Pod::status,
                        Pod.Status.UNSCHEDULABLE),
                pod(
                        "a running pod with no Ready condition",
                        "spec: {" + MAIN + "}\nstatus: {phase: Running}",
                        Pod::status,
                        Pod.Status.UNREADY),
                pod(
                        "unquoted labels keep their spelling",
                        "metadata: {name: p, labels: {a: 1.10, b: yes, c: 010}}\nspec: {" + MAIN + "}",
                        pod -> pod.labels().toString(),
                        "a=1.10,b=yes,c=010"),
                pod(
                        "a time as PyYAML writes it",
                        "metadata: {name: p, creationTimestamp: 2026-06-01 14:00:00+02:00}\nspec: {" + MAIN + "}",
                        Pod::created,
                        Instant.parse("2026-06-01T12:00:00Z")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource
    void pods(String yaml, Function<Pod, Object> part, Object expected) {
        assertThat(part.apply(Samples.read(yaml).cluster().pods().get(0))).isEqualTo(expected);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            the default limit, less failures | parallelism: 1 | 4
            no retries | backoffLimit: 0 | 0
            retries for each index | backoffLimit: 0, backoffLimitPerIndex: 1 | 2147483647
            none for each index | backoffLimitPerIndex: 0 | 0
            disruptions fail it | podFailurePolicy: {rules: [{action: FailJob, onPodConditions: [{type: DisruptionTarget}]}]} | 0
            disruptions are ignored | backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]} | 2147483647
            being killed fails it first | podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: NotIn, values: [1]}}, {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]} | 0
            another exit code fails it | podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [42]}}]} | 4
            """)
    void evictionsThatAJobTolerates(String name, String spec, int expected) {
        Cluster cluster = Samples.read("{kind: Job, metadata: {name: j}, status: {failed: 2}, spec: {" + spec + "}}")
                .cluster();

        assertThat(cluster.all(Controller.class))
                .extracting(Controller::evictionsLeft)
                .containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource({"policy/v1, {}, true", "policy/v1beta1, {}, false", "policy/v1, null, false"})
    void whatAnEmptyPdbSelectorMatches(String apiVersion, String selector, boolean matches) {
        Cluster cluster = Samples.read("{kind: PodDisruptionBudget, metadata: {name: b}, spec: {selector: " + selector
                        + "}, apiVersion: " + apiVersion + "}")
                .cluster();

        assertThat(cluster.all(PodDisruptionBudget.class).get(0).selector().matches(Labels.of("app", "web")))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource({
        "scaler, autoscaling/cluster-autoscaler:v1.30.7, 1, true",
        "scaler, oracle/oci-cluster-autoscaler@sha256:0, 1, true",
        "cluster-autoscaler, mirror/ca:1, 1, true",
        "cluster-autoscaler, autoscaling/cluster-autoscaler:v1.30.7, 0, false",
        "cluster-autoscaler-operator, openshift/cluster-autoscaler-operator:4, 1, false",
        "nodes, public.ecr.aws/karpenter/controller:1.8.1@sha256:0, 2, true",
        "nodes, mirror/karpenter-provider-oci:1.0, 1, true",
        "karpenter, mirror/controller:1, 1, true",
        "karpenter, public.ecr.aws/karpenter/controller:1.8.1, 0, false",
        "karpenter-exporter, tools/karpenter-exporter:1, 1, false",
        "dns-autoscaler, cpa/cluster-proportional-autoscaler:1, 1, false"
    })
    void whichDeploymentsAreOtherAutoscalers(String name, String image, int replicas, boolean autoscaler) {
        Cluster cluster = Samples.read(
                        "{kind: Deployment, metadata: {name: %s}, spec: {replicas: %d, template: {spec: {containers: [{image: '%s'}]}}}}"
                                .formatted(name, replicas, image))
                .cluster();

        assertThat(cluster.all(OtherAutoscaler.class)).hasSize(autoscaler ? 1 : 0);
    }

    @Test
    void theSampleOfEveryKind() throws IOException {
        List<Requirement> zoneA = List.of(Requirement.in("zone", "a"));

        assertThat(Samples.read(Samples.everyKind("v1")).cluster().objects())
                .contains(
                        new PodDisruptionBudget(
                                "shop",
                                "web",
                                Selector.of(Labels.of("app", "web")),
                                "maxUnavailable: 25%",
                                1,
                                3,
                                2,
                                3,
                                true,
                                false),
                        Controller.of("ReplicaSet", "shop", "web", 3),
                        new LimitRange("shop", "defaults", Resources.of(100, 256 << 20)),
                        new RuntimeClass(
                                "sandbox",
                                Resources.NONE.with("cpu", 100),
                                Labels.of("sandbox", "true"),
                                List.of(Toleration.exists("sandbox"))),
                        new VolumeClaim(
                                "shop",
                                "data",
                                "disk",
                                "pv-1",
                                1 << 30,
                                List.of("ReadWriteOnce"),
                                Selector.EVERYTHING,
                                "n1",
                                false),
                        new Volume(
                                "pv-1",
                                Labels.NONE,
                                "disk",
                                "ebs.csi.aws.com",
                                NodeSelector.of(zoneA.get(0)),
                                2L << 30,
                                List.of("ReadWriteOnce"),
                                "shop/data",
                                false,
                                false,
                                false),
                        new StorageClass(
                                "disk", "ebs.csi.aws.com", true, NodeSelector.of(Requirement.in("zone", "a", "b"))),
                        new CsiNode("n1", Resources.NONE.with("ebs.csi.aws.com", 25)),
                        new CsiDriver("ebs.csi.aws.com", true),
                        new StorageCapacity("disk", new Selector(zoneA), 100L << 30),
                        new ExpanderPriorities("kube-system", Map.of(10, List.of(".*"), 50, List.of(".*spot.*")), null),
                        new OtherAutoscaler(
                                "Lease", "kube-system/cluster-autoscaler", Instant.parse("2026-01-01T00:00:15Z")));
    }

    @Test
    void otherKindsMayHoldAnything() {
        String yaml = """
                {spec: {replicas: many, taints: 7}, metadata: {name: a}, kind: Widget}
                ---
                {apiVersion: longhorn.io/v1beta2, kind: Node, metadata: {name: a}, status: {conditions: {}}}
                """;

        assertThat(Samples.read(yaml).cluster().objects()).isEmpty();
    }

    @Test
    void aPodGroupIsAGangOnlyByItsPolicy() {
        String groups = """
                {apiVersion: scheduling.k8s.io/v1alpha2, kind: PodGroup, metadata: {name: a}, spec: {schedulingPolicy: {gang: {minCount: 4}}}}
                ---
                {apiVersion: scheduling.k8s.io/v1alpha2, kind: PodGroup, metadata: {name: b}, spec: {schedulingPolicy: {basic: {}}}}
                ---
                {apiVersion: scheduling.k8s.io/v1alpha2, kind: PodGroup, metadata: {name: c},
                  spec: {schedulingPolicy: {gang: {minCount: 2}}, schedulingConstraints: {topology: [{key: rack}]}}}
                ---
                {apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: of-another-scheduler}}
                ---
                {kind: Node, metadata: {name: n}}
                """;

        assertThat(Samples.read(groups).cluster().all(SchedulingGroup.class))
                .containsExactly(
                        new SchedulingGroup("default", "a", 4, ""),
                        new SchedulingGroup("default", "b", 0, ""),
                        new SchedulingGroup("default", "c", 2, "schedulingConstraints"));
    }

    @Test
    void replicasShareOneShapeAndOneSetOfLabels() {
        String pod =
                "---\n{kind: Pod, metadata: {name: %s, labels: {app: web}}, spec: {containers: [{resources: {requests: {cpu: %s}}}]}}\n";

        List<Pod> pods = Samples.read(pod.formatted("a", "1") + pod.formatted("b", "1000m"))
                .cluster()
                .pods();

        assertThat(pods.get(0).shape()).isSameAs(pods.get(1).shape());
        assertThat(pods.get(0).labels()).isSameAs(pods.get(1).labels());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "high: [a]", "10: a", "10: [a"})
    void unreadablePrioritiesAreAProblemAndNotAFailure(String text) {
        Cluster cluster = Samples.read(
                        "{kind: ConfigMap, metadata: {name: cluster-autoscaler-priority-expander}, data: {priorities: '"
                                + text + "'}}")
                .cluster();

        assertThat(cluster.all(ExpanderPriorities.class).get(0).problem()).isNotBlank();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                     | true
            {type: Recreate}                                       | false
            {rollingUpdate: {maxSurge: 1%, maxUnavailable: 99%}}   | true
            {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}      | true
            {rollingUpdate: {maxSurge: 0%}}                        | false
            {rollingUpdate: {maxUnavailable: 1}}                   | false
            {rollingUpdate: {maxUnavailable: 100%}}                | false
            """)
    void aStrategyIsRoundedForOneReplicaAsTheControllerDoes(String strategy, boolean surges) {
        String text =
                "kind: Deployment\nmetadata: {name: d, annotations: {outrigger.dev/surge: 'true'}}\nspec: {strategy: %s}\n---\nkind: Node\nmetadata: {name: n}";

        assertThat(Samples.read(text.formatted(strategy))
                        .cluster()
                        .all(Deployment.class)
                        .get(0)
                        .strategy()
                        .surges())
                .isEqualTo(surges);
    }
}
