package dev.outrigger.kubernetes.decode;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.outrigger.kubernetes.decode.ProtoSchema.Field;
import dev.outrigger.kubernetes.decode.ProtoSchema.Message;
import io.kubernetes.client.proto.V1;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A newer Kubernetes client fails this test until someone has judged each new field of a pod or a node. */
class FieldCoverageTest {
    /** By message, the fields that change neither where a pod fits nor whether a node may go. */
    private static final Map<String, String> IRRELEVANT = Map.ofEntries(
            Map.entry("PodSpec", """
                    activeDeadlineSeconds automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks
                    ephemeralContainers hostAliases hostIPC hostPID hostUsers hostname hostnameOverride
                    imagePullSecrets os priorityClassName readinessGates restartPolicy securityContext serviceAccount
                    serviceAccountName setHostnameAsFQDN shareProcessNamespace subdomain"""),
            Map.entry("PodStatus", """
                    ephemeralContainerStatuses extendedResourceClaimStatus hostIP hostIPs message observedGeneration
                    podIP podIPs qosClass reason"""),
            Map.entry("Container", """
                    args command env envFrom image imagePullPolicy lifecycle livenessProbe readinessProbe resizePolicy
                    restartPolicyRules securityContext startupProbe stdin stdinOnce terminationMessagePath
                    terminationMessagePolicy tty volumeDevices volumeMounts workingDir"""),
            Map.entry("ContainerStatus", """
                    allocatedResourcesStatus containerID image imageID lastState ready restartCount started state
                    stopSignal user volumeMounts"""),
            Map.entry("VolumeSource", """
                    azureFile cephfs configMap csi downwardAPI fc flexVolume flocker gitRepo glusterfs image nfs
                    photonPersistentDisk projected quobyte scaleIO secret storageos"""),
            Map.entry("ContainerPort", "name"),
            Map.entry("ResourceRequirements", "claims"),
            Map.entry("Toleration", "tolerationSeconds"),
            Map.entry("PodCondition", "lastProbeTime message observedGeneration"),
            Map.entry("NodeSpec", "configSource externalID podCIDR podCIDRs"),
            Map.entry("NodeStatus", """
                    addresses config daemonEndpoints features images nodeInfo phase runtimeHandlers volumesAttached
                    volumesInUse"""),
            Map.entry("NodeCondition", "lastHeartbeatTime message"));

    /** Fields that the scheduler does look at. The manual lists them as limits. */
    private static final Map<String, String> NOT_SIMULATED = Map.of(
            "PodAffinity", Selectors.PREFERRED,
            "PodAntiAffinity", Selectors.PREFERRED,
            "PodStatus", "nodeAllocatableResourceClaimStatuses",
            "VolumeSource", "portworxVolume",
            "NodeStatus", "declaredFeatures");

    @Test
    void everyFieldOfAPodOrNodeIsReadOrHasBeenJudged() {
        Set<String> unread = new TreeSet<>();
        collect(ProtoSchema.listOf(Kind.POD).field(2).message().field(2).message(), V1.Pod.getDescriptor(), unread);
        collect(ProtoSchema.listOf(Kind.NODE).field(2).message().field(2).message(), V1.Node.getDescriptor(), unread);

        assertThat(unread)
                .containsExactlyInAnyOrderElementsOf(Stream.of(IRRELEVANT, NOT_SIMULATED)
                        .flatMap(fields -> fields.entrySet().stream())
                        .flatMap(entry ->
                                Stream.of(entry.getValue().split("\\s+")).map(name -> entry.getKey() + "." + name))
                        .toList());
    }

    /** Leaves out metadata, and what lies inside one kind of volume or of scheduling gate. */
    private static void collect(Message read, Descriptor schema, Set<String> unread) {
        for (FieldDescriptor field : schema.getFields()) {
            Field known = read.field(field.getNumber());
            if (known == null) {
                unread.add(schema.getName() + "." + field.getName());
            } else if ((known.form() == ProtoSchema.Form.MESSAGE || known.form() == ProtoSchema.Form.INLINE)
                    && !field.getMessageType().getName().matches("ObjectMeta|PodSchedulingGate|.+VolumeSource")) {
                collect(known.message(), field.getMessageType(), unread);
            }
        }
    }
}
