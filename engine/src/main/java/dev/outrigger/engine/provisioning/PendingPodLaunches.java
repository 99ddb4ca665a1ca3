package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Workload;
import dev.outrigger.engine.provisioning.pool.PoolLaunchPlanner;
import dev.outrigger.engine.scheduling.PodConstraints;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.PodCount;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns the nodes that the snapshot holds for pending pods into launches: one for a node group, and one for each offering of a node pool. */
final class PendingPodLaunches {
    private static final int MOST_NAMED = 3;
    private final ClusterState cluster;
    private final PlannedNodes plannedNodes;
    private final NodeClaims claims;
    private final PoolLaunchPlanner poolLaunches;

    /** The pods that wait for each pool's new nodes, ordered earlier or launched now. */
    private final Map<NodePool, List<PodInfo>> podsByPool = new HashMap<>();

    PendingPodLaunches(ClusterSnapshot snapshot, NodeClaims claims, PoolLaunchPlanner poolLaunches) {
        this.claims = claims;
        this.poolLaunches = poolLaunches;
        cluster = snapshot.cluster();
        plannedNodes = snapshot.plannedNodes();
        claims.awaited().forEach((pod, pool) -> podsOf(pool).add(pod));
        plannedNodes
                .nodes()
                .forEach(node -> podsOf(plannedNodes.of(node).pool()).addAll(node.assumedPods()));
    }

    List<Launch> all() {
        // Pods that wait for a scale-up that someone else made are added to Outrigger's launch for the same kind of
        // pod. A later scan may pack them the other way round, and must still find capacity claimed for all of them.
        List<PodInfo> unclaimed = cluster.pools().stream()
                .filter(pool ->
                        plannedNodes.launching(pool) == 0 && pool.memory().claim() == null)
                .flatMap(pool -> podsOf(pool).stream())
                .collect(Collectors.toCollection(ArrayList::new));
        List<Launch> launches = new ArrayList<>();
        for (NodePool pool : cluster.pools()) {
            if (plannedNodes.launching(pool) > 0) {
                List<PodInfo> pods = Lists.join(podsOf(pool), takeAlike(unclaimed, podsOf(pool)));
                launches.addAll(
                        pool.isNodeGroup()
                                ? List.of(inGroup(pool, claims.countByKind(pods)))
                                : poolLaunches.launches(
                                        pool, 0, Double.POSITIVE_INFINITY, why(pool), claims.countByKind(pods)));
            }
        }
        return launches;
    }

    private Launch inGroup(NodePool group, List<PodCount> pods) {
        Launch launch = group.launch(plannedNodes.launching(group), why(group), pods);
        List<String> zones = plannedNodes.zones().toLaunchIn(group);
        return zones.isEmpty() ? launch : launch.inZones(zones);
    }

    private String why(NodePool pool) {
        // The claim also covers pods that wait for earlier orders, but they are not why these nodes are launched.
        List<PodInfo> served = plannedNodes.podsOnLaunches(pool);
        List<Pod> real = served.stream()
                .map(PodInfo::pod)
                .filter(pod -> !pod.isPlaceholder())
                .toList();
        boolean trial = plannedNodes.nodes().stream()
                .map(plannedNodes::of)
                .anyMatch(node -> node.pool().equals(pool) && node.kind() == PlannedNodes.Kind.TRIAL);
        long forBalance = plannedNodes.nodes().stream()
                .map(plannedNodes::of)
                .filter(node -> node.pool().equals(pool) && node.kind() == PlannedNodes.Kind.FOR_ZONE_BALANCE)
                .count();
        String prefix = trial ? "as a trial node, " : "";
        if (!real.isEmpty()) {
            return prefix + "for "
                    + Words.count(
                            real.size(), real.stream().allMatch(pod -> pod.nodeName() == null) ? "pending pod" : "pod")
                    + (real.stream().allMatch(pod -> pod.nodeName() != null) ? " that will need a new place" : "")
                    + ": " + byWorkload(real)
                    + (forBalance == 0 ? "" : "; emptier zones get " + forBalance + " first");
        }
        return prefix
                + (served.isEmpty() ? "to reach its minimum of " + pool.bounds().min() : "for its headroom");
    }

    /** For example "7 of shop/etl, 1 of shop/cron". */
    private static String byWorkload(List<Pod> pods) {
        List<Map.Entry<String, Long>> counts = Workload.count(pods);
        return counts.stream()
                        .limit(MOST_NAMED)
                        .map(count -> count.getValue() + " of " + count.getKey())
                        .collect(Collectors.joining(", "))
                + (counts.size() > MOST_NAMED ? " and more" : "");
    }

    private static List<PodInfo> takeAlike(List<PodInfo> unclaimed, List<PodInfo> pods) {
        Set<PodConstraints> kinds = pods.stream().map(PodInfo::constraints).collect(Collectors.toSet());
        List<PodInfo> alike = unclaimed.stream()
                .filter(pod -> kinds.contains(pod.constraints()))
                .toList();
        unclaimed.removeIf(pod -> kinds.contains(pod.constraints()));
        return alike;
    }

    private List<PodInfo> podsOf(NodePool pool) {
        return podsByPool.computeIfAbsent(pool, unused -> new ArrayList<>());
    }
}
