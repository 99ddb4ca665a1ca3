package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.LimitRange;
import dev.outrigger.engine.model.Namespace;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.OtherAutoscaler;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.ResourceClaim;
import dev.outrigger.engine.model.ResourceClaimTemplate;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Selector;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The decoded fields of one object. They may come in any order, and before the object's kind. */
final class RawObject {
    final Excerpt excerpt;
    String apiVersion = "";
    String kind = "";
    Metadata metadata = new Metadata();
    final Spec spec = new Spec();
    final Status status = new Status();

    final int line;
    private Resources overhead = Resources.NONE;
    private final PodSpec scheduling = new PodSpec(false);
    private String priorities = "";
    private @Nullable MalformedException problem;

    RawObject(int line, Excerpt excerpt) {
        this.line = line;
        this.excerpt = excerpt;
    }

    void read(String field, Cursor in) {
        switch (field) {
            case "apiVersion" -> apiVersion = in.peek();
            case "kind" -> kind = in.peek();
            case "metadata" -> metadata = new Metadata(in);
            case "spec" -> spec.read(in);
            case "status" -> status.read(in);
            case "overhead" -> overhead = in.at("podFixed", Cursor::resources, Resources.NONE);
            case "scheduling" -> in.fields().forEach(name -> scheduling.read(name, in));
            case "template" -> spec.workload.read(field, in);
            case "data" -> priorities = in.at("priorities", Cursor::text, "");
            default -> spec.storage.readTopLevel(field, in);
        }
    }

    void end(Cursor in) {
        if (in.hasProblem()) {
            problem = in.problem((kind + " " + metadata.name).strip());
        }
    }

    RawObject asItemOf(RawObject list) {
        if (list.kind.equals("List") || !list.kind.endsWith("List")) {
            throw new MalformedException(line, "this item has no kind, and its list names none");
        }
        kind = list.kind.substring(0, list.kind.length() - "List".length());
        apiVersion = list.apiVersion;
        return this;
    }

    void check(Kind known) {
        if (problem != null) {
            throw problem;
        }
        if (metadata.name.isEmpty()) {
            throw new MalformedException(line, "this " + kind + " has no metadata.name");
        }
        if (known == Kind.POD && spec.pod.containers.isEmpty()) {
            throw new MalformedException(
                    line, "Pod " + metadata.name + " has no containers; it was probably cut short");
        }
    }

    @Nullable
    ClusterObject toRecord(Kind known, Cursor in) {
        return switch (known) {
            case POD -> spec.pod.toPod(metadata, status, in);
            case NODE -> toNode(in);
            case NAMESPACE -> new Namespace(metadata.name, metadata.uid(), metadata.labels, metadata.annotations);
            case DAEMON_SET -> spec.workload.toDaemonSet(metadata, in);
            case REPLICA_SET, STATEFUL_SET, REPLICATION_CONTROLLER -> spec.workload.toController(known, metadata);
            case JOB -> spec.workload.toJob(metadata, status);
            case PDB -> toBudget();
            case LIMIT_RANGE -> new LimitRange(metadata.namespace, metadata.name, spec.defaultRequests);
            case RUNTIME_CLASS -> scheduling.toRuntimeClass(metadata.name, overhead);
            case CLAIM -> spec.storage.toClaim(metadata, spec, status);
            case VOLUME -> spec.storage.toVolume(metadata, status);
            case STORAGE_CLASS -> spec.storage.toClass(metadata);
            case CSI_NODE -> spec.storage.toCsiNode(metadata);
            case CSI_DRIVER -> spec.storage.toDriver(metadata);
            case STORAGE_CAPACITY -> spec.storage.toCapacity();
            case VOLUME_ATTACHMENT -> spec.storage.toAttachment(metadata, spec.pod.nodeName);
            case DEVICE_CLASS -> spec.devices().toClass(metadata);
            case RESOURCE_SLICE -> spec.devices().toSlice(metadata, spec.pod.nodeName, in);
            case RESOURCE_CLAIM ->
                new ResourceClaim(
                        metadata.namespace,
                        metadata.name,
                        spec.devices().claim,
                        status.allocation,
                        metadata.deleted != null);
            case RESOURCE_CLAIM_TEMPLATE ->
                new ResourceClaimTemplate(metadata.namespace, metadata.name, spec.devices().claim);
            case POD_GROUP -> spec.gang().toSchedulingGroup(metadata, spec.pod.hasResourceClaims());
            case PROVISIONING_REQUEST -> spec.gang().toRequest(apiVersion, metadata, status);
            case POD_TEMPLATE -> spec.workload.toPodTemplate(metadata, in);
            case CONFIG_MAP -> PriorityText.parse(metadata.namespace, priorities);
            case DEPLOYMENT ->
                spec.workload.isRunningAutoscaler(metadata)
                        ? new OtherAutoscaler(kind, metadata.key(), null)
                        : spec.workload.toDeployment(metadata, status);
            case LEASE ->
                spec.leaseHolder.isEmpty() || spec.leaseRenewed == null
                        ? null
                        : new OtherAutoscaler(kind, metadata.key(), spec.leaseRenewed.plusSeconds(spec.leaseSeconds));
            case OPENSHIFT_AUTOSCALER -> new OtherAutoscaler(kind, metadata.name, null);
        };
    }

    private Node toNode(Cursor in) {
        return new Node(
                in.intern(metadata.name),
                metadata.uid(),
                metadata.created,
                spec.providerId,
                metadata.labels,
                metadata.annotations,
                spec.taints,
                spec.cordoned,
                status.capacity.isEmpty() ? status.allocatable : status.capacity,
                status.allocatable.isEmpty() ? status.capacity : status.allocatable,
                status.ready && !status.networkUnavailable,
                Objects.requireNonNullElse(status.readySince, metadata.created),
                metadata.deleted != null,
                status.problems);
    }

    private PodDisruptionBudget toBudget() {
        Selector selector = Objects.requireNonNullElse(spec.selector, Selector.NOTHING);
        boolean emptyMeansNothing = apiVersion.endsWith("v1beta1") && selector.equals(Selector.EVERYTHING);
        return new PodDisruptionBudget(
                metadata.namespace,
                metadata.name,
                emptyMeansNothing ? Selector.NOTHING : selector,
                spec.budgetRule,
                status.disruptionsAllowed,
                status.currentHealthy,
                status.desiredHealthy,
                status.expectedPods,
                status.observedGeneration >= metadata.generation,
                spec.alwaysAllowUnhealthy);
    }
}
