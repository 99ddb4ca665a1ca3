package dev.outrigger.engine.provisioning.pool;

import dev.outrigger.engine.cluster.InstanceOffering;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.PodConstraints;
import dev.outrigger.engine.scheduling.PodInfo;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What another offering must have to take the place of some planned nodes of one offering.
 *
 * @param load the most that the pods of any one of the nodes request
 * @param topologyKeys the labels that must keep their values
 */
record NodeNeeds(InstanceOffering planned, Set<PodConstraints> pods, Resources load, Set<String> topologyKeys) {
    static NodeNeeds of(InstanceOffering planned, NodeInfo node) {
        Set<PodConstraints> pods = new LinkedHashSet<>();
        Resources load = Resources.NONE;
        for (PodInfo pod : node.assumedPods()) {
            pods.add(pod.constraints());
            load = load.plus(pod.constraints().requests());
        }
        return new NodeNeeds(
                planned,
                pods,
                load,
                pods.stream().flatMap(PodConstraints::topologyKeys).collect(Collectors.toCollection(TreeSet::new)));
    }

    static NodeNeeds ofAll(List<NodeNeeds> nodes) {
        return new NodeNeeds(
                nodes.get(0).planned,
                nodes.stream().flatMap(node -> node.pods.stream()).collect(Collectors.toCollection(LinkedHashSet::new)),
                nodes.stream().map(NodeNeeds::load).reduce(Resources.NONE, Resources::max),
                nodes.get(0).topologyKeys);
    }

    /** The available offerings that would do and cost no more than this, cheapest first. */
    Stream<InstanceOffering> offerings(OfferingIndex index, double highestPrice) {
        boolean constrained = pods.stream().anyMatch(PodConstraints::isConstrained);
        // A node with no pods, for a minimum size, should be as useful as the planned one.
        Resources wanted = pods.isEmpty()
                ? Resources.of(planned.room().cpu(), planned.room().memory())
                : load;
        return index.like(planned, pods)
                .takeWhile(other -> other.listPrice() <= highestPrice)
                .filter(other -> other.room().holds(wanted)
                        && agree(other, planned, topologyKeys)
                        && (!constrained || hasSameNeighbours(other)));
    }

    static boolean agree(InstanceOffering one, InstanceOffering other, Set<String> labels) {
        return labels.stream()
                .allMatch(key -> Objects.equals(
                        one.spec().labels().get(key), other.spec().labels().get(key)));
    }

    /** Host ports and affinities were checked against the planned node's daemon pods, volumes against its attach limits, and claims against its devices. */
    private boolean hasSameNeighbours(InstanceOffering other) {
        return other.template().daemonPods().equals(planned.template().daemonPods())
                && other.spec().attachLimits().holds(planned.spec().attachLimits())
                && other.spec().devices().equals(planned.spec().devices());
    }
}
