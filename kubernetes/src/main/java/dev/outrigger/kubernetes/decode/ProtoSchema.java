package dev.outrigger.kubernetes.decode;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The numbers, from Kubernetes' {@code generated.proto}, of the fields that the decoder reads in the largest kinds.
 * Kubernetes never reuses a number. A field that the decoder learns to read must be added here too.
 */
public final class ProtoSchema {
    enum Form {
        TEXT,
        NUMBER,
        FLAG,
        TIME,
        MESSAGE,
        /** A message whose fields JSON shows as those of its parent. */
        INLINE,
        TEXT_MAP,
        QUANTITY_MAP
    }

    record Field(int number, String name, Form form, boolean repeated, Message message) {
        Field list() {
            return new Field(number, name, form, true, message);
        }
    }

    static final class Message {
        private final @Nullable Field[] byNumber;

        Message(Field... fields) {
            byNumber = new Field[Stream.of(fields).mapToInt(Field::number).max().orElse(0) + 1];
            Stream.of(fields).forEach(field -> byNumber[field.number()] = field);
        }

        @Nullable
        Field field(long number) {
            return number < byNumber.length ? byNumber[(int) number] : null;
        }
    }

    private static final Message UNREAD = new Message();

    /** Every response holds its type, and then its content. */
    static final int ENVELOPE_PARTS = 2;

    static final Message STATUS = new Message(
            inline(1),
            inline(
                    2,
                    text(3, "message"),
                    message(
                            5,
                            "details",
                            message(4, "causes", text(1, "reason")).list())));

    private static final Field METADATA = message(
            1,
            "metadata",
            text(1, "name"),
            text(3, "namespace"),
            text(5, "uid"),
            text(6, "resourceVersion"),
            number(7, "generation"),
            time(8, "creationTimestamp"),
            time(9, "deletionTimestamp"),
            texts(11, "labels"),
            texts(12, "annotations"),
            message(
                            13,
                            "ownerReferences",
                            text(1, "kind"),
                            text(3, "name"),
                            text(5, "apiVersion"),
                            flag(6, "controller"))
                    .list());

    private static final Field POD_CONDITIONS = message(
                    2,
                    "conditions",
                    text(1, "type"),
                    text(2, "status"),
                    time(4, "lastTransitionTime"),
                    text(5, "reason"))
            .list();

    /** The pod fields that the check for unschedulable pods reads. */
    static final Message POD_STATUSES =
            envelopeOf(message(1, "metadata", text(5, "uid")), message(3, "status", text(1, "phase"), POD_CONDITIONS));

    private static final Field[] POD_STATUS = {
        text(1, "phase"),
        POD_CONDITIONS,
        time(7, "startTime"),
        containerStatuses(8, "containerStatuses"),
        containerStatuses(10, "initContainerStatuses"),
        text(11, "nominatedNodeName"),
        text(14, "resize"),
        message(15, "resourceClaimStatuses", text(1, "name"), text(2, "resourceClaimName"))
                .list(),
        quantities(19, "allocatedResources"),
        resources(20)
    };

    private static final Field POD_SPEC = message(
            2,
            "spec",
            volumes(),
            containers(2, "containers"),
            number(4, "terminationGracePeriodSeconds"),
            texts(7, "nodeSelector"),
            text(10, "nodeName"),
            flag(11, "hostNetwork"),
            affinity(),
            text(19, "schedulerName"),
            containers(20, "initContainers"),
            message(22, "tolerations", text(1, "key"), text(2, "operator"), text(3, "value"), text(4, "effect"))
                    .list(),
            number(25, "priority"),
            text(29, "runtimeClassName"),
            text(31, "preemptionPolicy"),
            quantities(32, "overhead"),
            spreadConstraints(),
            message(38, "schedulingGates").list(),
            message(
                            39,
                            "resourceClaims",
                            text(1, "name"),
                            text(3, "resourceClaimName"),
                            text(4, "resourceClaimTemplateName"))
                    .list(),
            resources(40),
            message(43, "schedulingGroup", text(1, "podGroupName")));

    private static final Field NODE_SPEC = message(
            2,
            "spec",
            text(3, "providerID"),
            flag(4, "unschedulable"),
            message(5, "taints", text(1, "key"), text(2, "value"), text(3, "effect"), time(4, "timeAdded"))
                    .list());

    private static final Field TEMPLATE_SPEC =
            message(2, "spec", message(2, "containers", text(2, "image")).list(), text(10, "nodeName"));

    private static final Message REPLICA_SETS =
            listOf(message(2, "spec", number(1, "replicas"), message(3, "template", TEMPLATE_SPEC)));

    private static final Message DEPLOYMENTS = listOf(
            message(
                    2,
                    "spec",
                    number(1, "replicas"),
                    message(3, "template", message(1, "metadata", texts(12, "annotations")), TEMPLATE_SPEC),
                    message(
                            4,
                            "strategy",
                            text(1, "type"),
                            message(
                                    2,
                                    "rollingUpdate",
                                    countOrPercent(1, "maxUnavailable"),
                                    countOrPercent(2, "maxSurge"))),
                    flag(7, "paused"),
                    number(9, "progressDeadlineSeconds")),
            message(
                    3,
                    "status",
                    number(1, "observedGeneration"),
                    number(2, "replicas"),
                    number(3, "updatedReplicas"),
                    number(4, "availableReplicas")));

    private static final Map<Kind, Message> LISTS = Map.of(
            Kind.POD,
            listOf(POD_SPEC, message(3, "status", POD_STATUS)),
            Kind.NODE,
            listOf(
                    NODE_SPEC,
                    message(3, "status", quantities(1, "capacity"), quantities(2, "allocatable"), nodeConditions())),
            Kind.REPLICA_SET,
            REPLICA_SETS,
            Kind.DEPLOYMENT,
            DEPLOYMENTS);

    private ProtoSchema() {}

    public static boolean covers(Kind kind) {
        return LISTS.containsKey(kind);
    }

    static Message listOf(Kind kind) {
        return Objects.requireNonNull(LISTS.get(kind));
    }

    private static Message listOf(Field... body) {
        return envelopeOf(Stream.concat(Stream.of(METADATA), Stream.of(body)).toArray(Field[]::new));
    }

    /** The envelope that holds every protobuf response, around a list. */
    private static Message envelopeOf(Field... item) {
        return new Message(
                inline(1, text(1, "apiVersion"), text(2, "kind")),
                inline(
                        2,
                        message(1, "metadata", text(2, "resourceVersion"), text(3, "continue")),
                        message(2, "items", item).list()));
    }

    private static Field volumes() {
        Field source = inline(
                2,
                message(1, "hostPath"),
                message(2, "emptyDir", text(1, "medium")),
                message(3, "gcePersistentDisk"),
                message(4, "awsElasticBlockStore"),
                message(8, "iscsi", text(2, "iqn"), flag(6, "readOnly")),
                message(10, "persistentVolumeClaim", text(1, "claimName")),
                message(11, "rbd", text(1, "monitors").list(), text(2, "image"), text(4, "pool"), flag(8, "readOnly")),
                message(13, "cinder"),
                message(20, "vsphereVolume"),
                message(22, "azureDisk"),
                message(29, "ephemeral"));
        return message(1, "volumes", text(1, "name"), source).list();
    }

    private static Field containers(int number, String name) {
        Field ports = message(
                6, "ports", number(2, "hostPort"), number(3, "containerPort"), text(4, "protocol"), text(5, "hostIP"));
        return message(number, name, text(1, "name"), ports.list(), resources(8), text(24, "restartPolicy"))
                .list();
    }

    private static Field containerStatuses(int number, String name) {
        return message(number, name, text(1, "name"), quantities(10, "allocatedResources"), resources(11))
                .list();
    }

    private static Field resources(int number) {
        return message(number, "resources", quantities(1, "limits"), quantities(2, "requests"));
    }

    private static Field countOrPercent(int number, String name) {
        return message(number, name, number(2, "intVal"), text(3, "strVal"));
    }

    private static Field nodeConditions() {
        return message(
                        4,
                        "conditions",
                        text(1, "type"),
                        text(2, "status"),
                        time(4, "lastTransitionTime"),
                        text(5, "reason"))
                .list();
    }

    private static Field affinity() {
        Field nodeTerms =
                message(1, "nodeSelectorTerms", requirements(1, "matchExpressions"), requirements(2, "matchFields"));
        Field podTerms = message(
                1,
                Selectors.REQUIRED,
                selector(1, "labelSelector"),
                text(2, "namespaces").list(),
                text(3, "topologyKey"),
                selector(4, "namespaceSelector"),
                text(5, "matchLabelKeys").list(),
                text(6, "mismatchLabelKeys").list());
        return message(
                18,
                "affinity",
                message(
                        1,
                        "nodeAffinity",
                        message(1, Selectors.REQUIRED, nodeTerms.list()),
                        message(
                                        2,
                                        Selectors.PREFERRED,
                                        number(1, "weight"),
                                        message(
                                                2,
                                                "preference",
                                                requirements(1, "matchExpressions"),
                                                requirements(2, "matchFields")))
                                .list()),
                message(2, "podAffinity", podTerms.list()),
                message(3, "podAntiAffinity", podTerms.list()));
    }

    private static Field spreadConstraints() {
        Field constraint = message(
                33,
                "topologySpreadConstraints",
                number(1, "maxSkew"),
                text(2, "topologyKey"),
                text(3, "whenUnsatisfiable"),
                selector(4, "labelSelector"),
                number(5, "minDomains"),
                text(6, "nodeAffinityPolicy"),
                text(7, "nodeTaintsPolicy"),
                text(8, "matchLabelKeys").list());
        return constraint.list();
    }

    private static Field selector(int number, String name) {
        return message(number, name, texts(1, "matchLabels"), requirements(2, "matchExpressions"));
    }

    private static Field requirements(int number, String name) {
        return message(
                        number,
                        name,
                        text(1, "key"),
                        text(2, "operator"),
                        text(3, "values").list())
                .list();
    }

    private static Field message(int number, String name, Field... fields) {
        return new Field(number, name, Form.MESSAGE, false, new Message(fields));
    }

    private static Field inline(int number, Field... fields) {
        return new Field(number, "", Form.INLINE, false, new Message(fields));
    }

    private static Field text(int number, String name) {
        return new Field(number, name, Form.TEXT, false, UNREAD);
    }

    private static Field number(int number, String name) {
        return new Field(number, name, Form.NUMBER, false, UNREAD);
    }

    private static Field flag(int number, String name) {
        return new Field(number, name, Form.FLAG, false, UNREAD);
    }

    private static Field time(int number, String name) {
        return new Field(number, name, Form.TIME, false, UNREAD);
    }

    private static Field texts(int number, String name) {
        return new Field(number, name, Form.TEXT_MAP, false, UNREAD);
    }

    private static Field quantities(int number, String name) {
        return new Field(number, name, Form.QUANTITY_MAP, false, UNREAD);
    }
}
