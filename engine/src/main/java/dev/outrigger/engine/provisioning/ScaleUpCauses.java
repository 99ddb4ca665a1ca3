package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.InstanceOffering;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Offering;
import dev.outrigger.engine.cluster.TemplateNode;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ScaleUpCause;
import dev.outrigger.engine.explain.ScaleUpCause.Option;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.provisioning.pool.OfferingIndexes;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.state.Launch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads from the finished snapshot which pods each group grows for, and what else could have run them. */
final class ScaleUpCauses {
    private static final int MOST_OTHER_OPTIONS = 6;

    /** The options are tested against this many kinds of pod, the most numerous first. */
    private static final int MOST_KINDS = 8;

    private static final String UNSUITED = "its nodes cannot run all of these pods";

    private static final Comparator<Option> BEST_FIRST = Comparator.comparing(
                    (Option option) -> option.ruledOut() != null)
            .thenComparing(option -> UNSUITED.equals(option.ruledOut()))
            .thenComparing(option -> option.hourlyTotal().orElse(Double.MAX_VALUE));

    /** The pods of one group's new nodes. */
    private record Need(List<Pod> pods, List<PodInfo> samples, Resources requests) {}

    private final ClusterSnapshot snapshot;
    private final PlannedNodes plannedNodes;
    private final OfferingIndexes indexes;

    ScaleUpCauses(ClusterSnapshot snapshot, OfferingIndexes indexes) {
        this.snapshot = snapshot;
        this.indexes = indexes;
        plannedNodes = snapshot.plannedNodes();
    }

    List<ScaleUpCause> of(List<Launch> launches) {
        Map<String, List<Launch>> byPool = launches.stream()
                .filter(launch -> launch.count() > 0)
                .collect(Collectors.groupingBy(Launch::pool, TreeMap::new, Collectors.toList()));
        List<ScaleUpCause> causes = new ArrayList<>();
        byPool.forEach((name, own) -> {
            NodePool pool = Objects.requireNonNull(snapshot.cluster().pool(name));
            Need need = needOf(pool);
            List<Option> chosen =
                    own.stream().map(launch -> chosen(pool, launch)).toList();
            causes.add(new ScaleUpCause(name, need.pods(), Lists.join(chosen, others(need, chosen))));
        });
        return causes;
    }

    /** A group with no template has no offering, and can still grow to its minimum or by a trial node. */
    private static Option chosen(NodePool pool, Launch launch) {
        return pool.isNodeGroup()
                ? new Option(
                        pool.name(),
                        null,
                        true,
                        launch.count(),
                        pool.hourlyPrice().orElse(null),
                        null)
                : option(pool.offeringOf(launch), true, launch.count(), null);
    }

    private Need needOf(NodePool pool) {
        List<PodInfo> pods = plannedNodes.podsOnLaunches(pool).stream()
                .filter(pod -> !pod.pod().isPlaceholder() || pod.pod().isRequested())
                .toList();
        List<List<PodInfo>> kinds = pods.stream()
                .collect(Collectors.groupingBy(PodInfo::constraints, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .sorted(Comparator.comparing(kind -> -kind.size()))
                .toList();
        return new Need(
                pods.stream().map(PodInfo::pod).toList(),
                kinds.stream().limit(MOST_KINDS).map(kind -> kind.get(0)).toList(),
                pods.stream().map(pod -> pod.constraints().requests()).reduce(Resources.NONE, Resources::plus));
    }

    private List<Option> others(Need need, List<Option> chosen) {
        return snapshot.cluster().pools().stream()
                .filter(pool -> !need.pods().isEmpty() && !pool.offerings().isEmpty())
                .flatMap(pool -> optionsIn(pool, need))
                .filter(option -> chosen.stream()
                        .noneMatch(own -> own.nodeGroup().equals(option.nodeGroup())
                                && Objects.equals(own.offering(), option.offering())))
                .sorted(BEST_FIRST)
                .limit(MOST_OTHER_OPTIONS)
                .toList();
    }

    private Stream<Option> optionsIn(NodePool pool, Need need) {
        List<? extends Offering> suited = pool.isNodeGroup()
                ? suitedIn(pool, need)
                : indexes
                        .shortlist(
                                pool,
                                need.samples().stream()
                                        .map(PodInfo::constraints)
                                        .toList())
                        .stream()
                        .filter(offering -> need.samples().stream()
                                .allMatch(
                                        pod -> indexes.of(pool).suits(pod.constraints(), (InstanceOffering) offering)))
                        .toList();
        if (suited.isEmpty()) {
            return Stream.of(new Option(
                    pool.name(),
                    null,
                    false,
                    null,
                    pool.isNodeGroup() ? pool.hourlyPrice().orElse(null) : null,
                    UNSUITED));
        }
        // A limit that this plan's own launches have reached was no obstacle when the plan was made.
        String obstacle = plannedNodes.launching(pool) > 0
                ? null
                : plannedNodes.againstLaunching(pool).stream()
                        .map(Reason::message)
                        .findFirst()
                        .orElse(null);
        return suited.stream()
                .map(offering -> option(
                        offering,
                        false,
                        obstacle == null ? Integer.valueOf(fewestNodes(offering.template(), need)) : null,
                        obstacle));
    }

    private List<Offering> suitedIn(NodePool group, Need need) {
        boolean suits = snapshot.dryRun(() -> {
            NodeInfo node = plannedNodes.add(group, PlannedNodes.Kind.FOR_PODS);
            return need.samples().stream()
                    .allMatch(pod -> snapshot.placement().passesStaticFilters(pod, node)
                            && node.spec().allocatable().holds(pod.constraints().requests()));
        });
        return suits ? group.offerings().subList(0, 1) : List.of();
    }

    private static int fewestNodes(TemplateNode node, Need need) {
        Resources requests = need.requests().with(Resources.PODS, need.pods().size());
        return (int) Math.ceil(requests.asMap().entrySet().stream()
                .filter(request -> node.free(request.getKey()) > 0)
                .mapToDouble(request -> (double) request.getValue() / node.free(request.getKey()))
                .max()
                .orElse(1));
    }

    private static Option option(
            Offering offering, boolean chosen, @Nullable Integer nodes, @Nullable String ruledOut) {
        return new Option(
                offering.pool().name(),
                offering instanceof InstanceOffering instance ? instance.id().toString() : null,
                chosen,
                nodes,
                offering.hourlyPrice().orElse(null),
                ruledOut);
    }
}
