package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodConstraints;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Plans nodes for pending pods that an affinity ties to each other. The first of them to be placed decides the zone or
 * the node for the rest, so each possible start is tried to its end before one is chosen.
 */
final class TiedPods {
    /** Limits the work of one decision. Further ties are placed like other pods. */
    private static final int MOST_TIES = 20;

    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final ExpansionOptions options;
    private final Expanders expanders;
    private final Predicate<PodInfo> placeWithoutLaunching;

    TiedPods(
            ClusterSnapshot snapshot,
            ExpansionOptions options,
            Expanders expanders,
            Predicate<PodInfo> placeWithoutLaunching) {
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
        this.options = options;
        this.expanders = expanders;
        this.placeWithoutLaunching = placeWithoutLaunching;
    }

    void plan(List<PodGroup> podGroups) {
        List<PodGroup> left =
                podGroups.stream().filter(PodGroup::isWaiting).collect(Collectors.toCollection(ArrayList::new));
        left.stream()
                .filter(podGroup -> podGroup.constraints().awaitsOthers())
                .limit(MOST_TIES)
                .toList()
                .forEach(podGroup -> {
                    if (left.contains(podGroup)) {
                        List<PodGroup> tie = tieOf(podGroup, left);
                        left.removeAll(tie);
                        planTie(tie);
                    }
                });
    }

    private static List<PodGroup> tieOf(PodGroup first, List<PodGroup> candidates) {
        Set<PodGroup> tied = new HashSet<>(List.of(first));
        for (Deque<PodGroup> unvisited = new ArrayDeque<>(tied); !unvisited.isEmpty(); ) {
            PodConstraints member = unvisited.remove().constraints();
            for (PodGroup other : candidates) {
                if (!tied.contains(other)
                        && (member.awaits(other.constraints())
                                || other.constraints().awaits(member))) {
                    tied.add(other);
                    unvisited.add(other);
                }
            }
        }
        return candidates.stream().filter(tied::contains).toList();
    }

    private void planTie(List<PodGroup> tie) {
        SortedMap<Integer, List<ExpansionOption>> byPodsLeft = options.findFor(tie).stream()
                .collect(Collectors.groupingBy(
                        start -> placement.undoLog().dryRun(() -> finish(start, tie)),
                        TreeMap::new,
                        Collectors.toList()));
        if (byPodsLeft.isEmpty() || byPodsLeft.lastKey() == 0) {
            // Any start will do, so these pods may share their nodes with all others.
            return;
        }
        ExpansionOption start = expanders.choose(Objects.requireNonNull(byPodsLeft.get(byPodsLeft.firstKey())));
        List<PodGroup> selfTied = tie.stream()
                .filter(podGroup -> podGroup.constraints().awaits(podGroup.constraints()))
                .toList();
        List<PodGroup> stranded = placement.undoLog().dryRun(() -> {
            finish(start, tie);
            // Replicas that only this scan's limit on growth leaves over get their nodes in the next.
            boolean lasting = !plannedNodes.hasReachedLimitOfOneScan();
            return tie.stream()
                    .filter(podGroup -> podGroup.sample().node() == null
                            || (lasting && podGroup.isWaiting() && selfTied.contains(podGroup)))
                    .toList();
        });
        List<PodGroup> split = stranded.stream().filter(selfTied::contains).toList();
        split.forEach(podGroup -> options.exclude(
                podGroup,
                ReasonCode.DOES_NOT_FIT.because("its affinity ties " + Words.count(podGroup.waiting(), "replica")
                        + " together, and no group has a place for all of them")));
        if (!excludeFollowers(stranded, tie) && split.isEmpty()) {
            finish(start, tie);
        }
    }

    /** Excludes the pods that need a stranded one, then those that need these, and returns whether there were any. */
    private boolean excludeFollowers(List<PodGroup> stranded, List<PodGroup> tie) {
        Set<PodGroup> excluded = new HashSet<>();
        for (Deque<PodGroup> unplaced = new ArrayDeque<>(stranded); !unplaced.isEmpty(); ) {
            PodGroup needed = unplaced.remove();
            for (PodGroup follower : tie) {
                if (!follower.equals(needed)
                        && follower.constraints().awaits(needed.constraints())
                        && excluded.add(follower)) {
                    options.exclude(
                            follower,
                            ReasonCode.DOES_NOT_FIT.because("its affinity ties it to pod "
                                    + needed.sample().pod().key() + ", and no group has a place for both"));
                    unplaced.add(follower);
                }
            }
        }
        return !excluded.isEmpty();
    }

    /** Returns how many of the pods are left. */
    private int finish(ExpansionOption start, List<PodGroup> tie) {
        for (List<ExpansionOption> next = List.of(start); !next.isEmpty(); next = options.findFor(tie)) {
            expanders.choose(next).accept();
            PodGroup.assumeAll(tie, placeWithoutLaunching);
        }
        return PodGroup.waiting(tie);
    }
}
