package dev.outrigger.engine.cluster;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.DaemonSet;
import dev.outrigger.engine.model.LimitRange;
import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.model.Owner;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.RuntimeClass;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Predicts the pods that DaemonSets start on a node, from their current templates plus what admission would add. */
final class DaemonPods {
    private final List<Pod> pods = new ArrayList<>();

    /** The template generation of each DaemonSet, by its pods' controller key. */
    private final Map<String, String> generations = new HashMap<>();

    private final Map<String, Pod> newestInCluster;

    DaemonPods(Cluster cluster) {
        for (DaemonSet daemonSet : cluster.all(DaemonSet.class)) {
            generations.put(
                    "DaemonSet/" + daemonSet.namespace() + "/" + daemonSet.name(), daemonSet.templateGeneration());
            pods.add(Pod.placeholder(
                            daemonSet.namespace(),
                            daemonSet.name(),
                            daemonSet.podLabels(),
                            admit(daemonSet, cluster),
                            Owner.builtIn("DaemonSet", daemonSet.name()))
                    .withClaims(daemonSet.claims()));
        }
        newestInCluster = newestUpToDate(cluster.pods().stream());
    }

    List<Pod> all() {
        return pods;
    }

    /** Each DaemonSet's pod, as large as admission would make it beside these nodes. */
    List<Pod> admittedBeside(List<StateNode> siblings) {
        Map<String, Pod> newestInGroup = newestUpToDate(siblings.stream().flatMap(node -> node.pods().stream()));
        return pods.stream()
                .map(template -> asAdmitted(
                        template,
                        newestInGroup.getOrDefault(
                                template.controllerKey(), newestInCluster.get(template.controllerKey()))))
                .toList();
    }

    /** Those of the admitted pods that select such a node and fit on it. One that does not fit stays pending and uses no
     * resources.
     */
    List<Pod> on(NodeSpec spec, List<Pod> admitted) {
        List<Pod> running = new ArrayList<>();
        Resources used = Resources.NONE;
        for (Pod pod : admitted) {
            PodShape shape = pod.shape();
            boolean selected = spec.possibleLabels().stream()
                    .anyMatch(labels -> labels.containsAll(shape.nodeSelector())
                            && (shape.nodeAffinity() == null
                                    || shape.nodeAffinity().matches("", labels)));
            Resources together = used.plus(shape.requests());
            if (selected
                    && spec.taints().stream().allMatch(taint -> !taint.blocksScheduling() || shape.tolerates(taint))
                    && spec.allocatable().holds(together)) {
                running.add(pod);
                used = together;
            }
        }
        return running;
    }

    /**
     * Whether this is a static pod, or a daemon pod of a controller that Outrigger cannot read. Such pods can only be
     * predicted from existing nodes.
     */
    private boolean isFromUnknownSource(Pod pod) {
        Owner owner = pod.controller();
        return pod.belongsToNode()
                && !(owner != null && owner.builtIn() && generations.containsKey(pod.controllerKey()));
    }

    /** Those of the median node, so that neither one node's extra pod nor another's late one misleads. */
    List<Pod> staticPodsOf(List<StateNode> nodes) {
        List<List<Pod>> perNode = nodes.stream()
                .map(stateNode -> stateNode.pods().stream()
                        .filter(this::isFromUnknownSource)
                        .toList())
                .sorted(Comparator.comparingInt(List::size))
                .toList();
        return perNode.isEmpty() ? List.of() : perNode.get((perNode.size() - 1) / 2);
    }

    /** A pod of an earlier template says nothing about what admission does to the current one. */
    private Map<String, Pod> newestUpToDate(Stream<Pod> candidates) {
        return candidates
                .filter(pod -> pod.isDaemon() && !pod.isFinished() && isUpToDate(pod))
                .collect(Collectors.toMap(
                        Pod::controllerKey, pod -> pod, BinaryOperator.maxBy(Comparator.comparing(Pod::created))));
    }

    private boolean isUpToDate(Pod pod) {
        String generation = pod.labels().get(DaemonSet.GENERATION_LABEL);
        return generation != null && generation.equals(generations.get(pod.controllerKey()));
    }

    /** Webhooks, such as the vertical autoscaler's or a mesh's, enlarge each pod. Only a running pod shows by how much, and which claims its ephemeral volumes get. */
    private static Pod asAdmitted(Pod template, @Nullable Pod running) {
        Resources requests = running == null
                ? template.shape().requests()
                : template.shape().requests().max(running.shape().requests());
        List<String> claims = running == null ? template.claims() : running.claims();
        return requests.equals(template.shape().requests()) && claims.equals(template.claims())
                ? template
                : Pod.placeholder(
                                template.namespace(),
                                template.name(),
                                template.labels(),
                                template.shape().toBuilder().requests(requests).build(),
                                template.controller())
                        .withClaims(claims);
    }

    private static PodShape admit(DaemonSet daemonSet, Cluster cluster) {
        Resources defaults = cluster.all(LimitRange.class).stream()
                .filter(range -> range.namespace().equals(daemonSet.namespace()))
                .map(LimitRange::defaultRequests)
                .reduce(Resources.NONE, Resources::max);
        Resources requests = daemonSet.resources().total(defaults);
        PodShape shape = daemonSet.shape();
        return cluster.all(RuntimeClass.class).stream()
                .filter(runtime -> runtime.name().equals(daemonSet.runtimeClass()))
                .findFirst()
                .map(runtime -> shape.toBuilder()
                        .requests(
                                daemonSet.resources().overhead().isEmpty()
                                        ? requests.plus(runtime.overhead())
                                        : requests)
                        .nodeSelector(shape.nodeSelector().with(runtime.nodeSelector()))
                        .tolerations(Stream.concat(shape.tolerations().stream(), runtime.tolerations().stream())
                                .toList()))
                .orElse(shape.toBuilder().requests(requests))
                .build();
    }
}
