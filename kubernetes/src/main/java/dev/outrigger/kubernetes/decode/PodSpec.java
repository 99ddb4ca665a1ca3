package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.DaemonSet;
import dev.outrigger.engine.model.HostPort;
import dev.outrigger.engine.model.InlineDisk;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodResourceClaim;
import dev.outrigger.engine.model.PodResources;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.PodTemplate;
import dev.outrigger.engine.model.Preferences;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.RuntimeClass;
import dev.outrigger.engine.model.SpreadConstraint;
import dev.outrigger.engine.model.Toleration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The spec of a pod or of a pod template. */
final class PodSpec {
    List<ContainerSpec> containers = List.of();
    /** Pod-level resources. A claim states its size in the same field. */
    final ContainerSpec whole = new ContainerSpec();

    @Nullable
    String nodeName;

    private final boolean isTemplate;
    private final PodShape.Builder shape = PodShape.builder();
    private final List<String> claims = new ArrayList<>();
    private final List<String> ephemeralVolumes = new ArrayList<>();
    private final List<String> localVolumes = new ArrayList<>();
    private final Set<String> unmodelled = new TreeSet<>();
    private List<ContainerSpec> initContainers = List.of();
    private Resources overhead = Resources.NONE;
    private List<PodResourceClaim> resourceClaims = List.of();
    private List<InlineDisk> inlineDisks = List.of();
    private List<Preferences.Weighted> preferredTerms = List.of();
    private List<SpreadConstraint> softSpread = List.of();
    private boolean hostNetwork;
    private @Nullable String runtimeClass;

    PodSpec(boolean isTemplate) {
        this.isTemplate = isTemplate;
    }

    void read(String field, Cursor in) {
        switch (field) {
            case "containers" -> containers = in.list(each -> ContainerSpec.read(each, isTemplate));
            case "initContainers" -> initContainers = in.list(each -> ContainerSpec.read(each, false));
            case "resources" -> whole.readResources(in);
            case "overhead" -> overhead = in.resources();
            case "nodeName" -> nodeName = in.wordOrNull();
            case "nodeSelector" -> shape.nodeSelector(in.labels());
            case "affinity" -> readAffinity(in);
            case "topologySpreadConstraints" -> readSpread(in);
            case "schedulingGroup" -> shape.schedulingGroup(in.at("podGroupName", Cursor::word));
            case "tolerations" -> shape.tolerations(in.intern(in.list(PodSpec::toleration)));
            case "volumes" -> in.forEach(() -> readVolume(in));
            case "hostNetwork" -> hostNetwork = in.flag();
            case "runtimeClassName" -> runtimeClass = in.wordOrNull();
            case "priority" -> shape.priority(in.integer(0));
            case "preemptionPolicy" -> shape.mayPreempt(!in.text().equals("Never"));
            case "schedulerName" ->
                shape.schedulerName(Objects.requireNonNullElse(in.wordOrNull(), PodShape.DEFAULT_SCHEDULER));
            case "schedulingGates" -> shape.gated(!in.list(Cursor::present).isEmpty());
            case "terminationGracePeriodSeconds" -> shape.graceSeconds(in.integer(30));
            case "resourceClaims" -> resourceClaims = in.intern(in.list(PodSpec::resourceClaim));
            default -> {}
        }
    }

    void selectNodes(Labels selector) {
        shape.nodeSelector(selector);
    }

    boolean hasResourceClaims() {
        return !resourceClaims.isEmpty();
    }

    PodTemplate toPodTemplate(Metadata owner, Metadata template, Cursor in) {
        return new PodTemplate(Pod.placeholder(
                        owner.namespace,
                        owner.name,
                        template.labels,
                        toShape(template, resources(new Status()), in),
                        null)
                .withClaims(List.copyOf(claims)));
    }

    Pod toPod(Metadata metadata, Status status, Cursor in) {
        if (nodeName != null
                && metadata.controller != null
                && metadata.controller.kind().equals("DaemonSet")) {
            shape.nodeAffinity(null);
        }
        for (String volume : ephemeralVolumes) {
            claims.add(metadata.name + "-" + volume);
        }
        return new Pod(
                metadata.namespace,
                metadata.name,
                metadata.uid(),
                metadata.created,
                metadata.labels,
                toShape(metadata, resources(status), in),
                List.copyOf(claims),
                metadata.controller,
                nodeName,
                status.nominatedNode,
                status.ofPod(nodeName != null),
                metadata.deleted,
                metadata.annotations.has(Annotations.DO_NOT_DISRUPT) ? status.started : null,
                metadata.deletionCost(),
                status.generatedClaims,
                status.unschedulableSince);
    }

    DaemonSet toDaemonSet(Metadata owner, Metadata template, Cursor in) {
        PodResources resources = resources(new Status());
        return new DaemonSet(
                owner.namespace,
                owner.name,
                template.labels,
                toShape(template, resources, in),
                List.copyOf(claims),
                resources,
                runtimeClass,
                owner.templateGeneration);
    }

    /** A RuntimeClass's {@code scheduling} has a pod spec's fields. */
    RuntimeClass toRuntimeClass(String name, Resources fixedOverhead) {
        PodShape added = shape.build();
        return new RuntimeClass(name, fixedOverhead, added.nodeSelector(), added.tolerations());
    }

    private PodResources resources(Status status) {
        List<PodResources.Container> running = new ArrayList<>(containers.size());
        for (ContainerSpec container : containers) {
            running.add(container.share(status.held));
        }
        List<PodResources.Container> starting = new ArrayList<>(initContainers.size());
        for (ContainerSpec container : initContainers) {
            starting.add(container.share(container.sidecar ? status.held : Map.of()));
        }
        return new PodResources(
                List.copyOf(running),
                List.copyOf(starting),
                overhead,
                whole.requests,
                whole.limits,
                status.podHeld,
                status.resizeInfeasible);
    }

    private PodShape toShape(Metadata metadata, PodResources resources, Cursor in) {
        List<HostPort> ports = new ArrayList<>();
        for (ContainerSpec container : initContainers) {
            if (container.sidecar) {
                container.addHostPorts(hostNetwork, ports);
            }
        }
        for (ContainerSpec container : containers) {
            container.addHostPorts(hostNetwork, ports);
        }
        return in.intern(shape.requests(in.intern(resources.total()))
                .hostPorts(List.copyOf(ports))
                .localVolumes(List.copyOf(localVolumes))
                .ephemeralVolumes(List.copyOf(ephemeralVolumes))
                .unmodelled(List.copyOf(unmodelled))
                .resourceClaims(resourceClaims)
                .inlineDisks(inlineDisks)
                .preferences(
                        preferredTerms.isEmpty() && softSpread.isEmpty()
                                ? Preferences.NONE
                                : new Preferences(preferredTerms, softSpread))
                .mirror(metadata.mirror)
                .annotations(metadata.annotations)
                .build());
    }

    private void readAffinity(Cursor in) {
        for (String field : in.fields()) {
            switch (field) {
                case "nodeAffinity" -> readNodeAffinity(in);
                case "podAffinity" -> shape.affinity(Selectors.requiredTerms(in));
                case "podAntiAffinity" -> shape.antiAffinity(Selectors.requiredTerms(in));
                default -> {}
            }
        }
    }

    private void readNodeAffinity(Cursor in) {
        for (String field : in.fields()) {
            switch (field) {
                case Selectors.REQUIRED -> shape.nodeAffinity(in.isNull() ? null : Selectors.nodes(in));
                case Selectors.PREFERRED -> preferredTerms = in.list(Selectors::preferredTerm);
                default -> {}
            }
        }
    }

    private void readSpread(Cursor in) {
        List<Selectors.Spread> all = in.list(Selectors::spread);
        shape.spread(all.stream()
                .filter(Selectors.Spread::required)
                .map(Selectors.Spread::constraint)
                .toList());
        softSpread = all.stream()
                .filter(spread -> !spread.required())
                .map(Selectors.Spread::constraint)
                .toList();
    }

    private static PodResourceClaim resourceClaim(Cursor in) {
        String name = "";
        String source = "";
        boolean fromTemplate = false;
        for (String field : in.fields()) {
            if (field.equals("name")) {
                name = in.word();
            } else if (!in.isNull()
                    && (field.equals("resourceClaimName") || field.equals("resourceClaimTemplateName"))) {
                source = in.word();
                fromTemplate = field.equals("resourceClaimTemplateName");
            }
        }
        return new PodResourceClaim(name, source, fromTemplate);
    }

    private void readVolume(Cursor in) {
        String name = "";
        boolean local = false;
        boolean ephemeral = false;
        for (String field : in.fields()) {
            switch (field) {
                case "name" -> name = in.text();
                case "hostPath" -> local |= in.present();
                case "emptyDir" ->
                    local |= !in.isNull() && !in.at("medium", Cursor::text, "").equals("Memory");
                case "iscsi", "rbd" ->
                    inlineDisks = in.isNull() ? inlineDisks : Lists.join(inlineDisks, InlineDisks.read(field, in));
                case "ephemeral" -> ephemeral = in.present();
                case "persistentVolumeClaim" -> {
                    if (!in.isNull()) {
                        claims.add(in.at("claimName", Cursor::text, ""));
                    }
                }
                case "awsElasticBlockStore", "gcePersistentDisk", "azureDisk", "cinder", "vsphereVolume" -> {
                    // With no PersistentVolume, nothing says which nodes can attach the disk.
                    if (in.present()) {
                        unmodelled.add("an inline " + field + " volume");
                    }
                }
                default -> {}
            }
        }
        if (local) {
            localVolumes.add(name);
        }
        if (ephemeral) {
            ephemeralVolumes.add(name);
        }
    }

    static Toleration toleration(Cursor in) {
        String key = "";
        String operator = "";
        String value = "";
        String effect = "";
        for (String field : in.fields()) {
            switch (field) {
                case "key" -> key = in.text();
                case "operator" -> operator = in.text();
                case "value" -> value = in.text();
                case "effect" -> effect = in.text();
                default -> {}
            }
        }
        return new Toleration(key, operator, value, effect);
    }
}
