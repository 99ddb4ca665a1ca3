package dev.outrigger.engine.provisioning.pool;

import dev.outrigger.engine.cluster.ClusterTotals;
import dev.outrigger.engine.cluster.InstanceOffering;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.scheduling.PodConstraints;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Finds, among a node pool's thousands of offerings, the few that are worth trying for some pods. A set of offerings is
 * a bit set over {@link PoolOfferings#allowed}, so its lowest bit is the cheapest. Callers must not change the sets.
 */
public final class OfferingIndex {
    /** A pod's rules change while its preferences are being tried. */
    private record PodKey(PodConstraints pod, Object rules) {}

    private record ShortlistKey(BitSet among, Set<String> resources, boolean inEachZone) {}

    private final NodePool pool;
    private final List<InstanceOffering> all;
    private final boolean limited;
    private final IdentityHashMap<InstanceOffering, Integer> positions = new IdentityHashMap<>();
    private final SortedMap<Integer, BitSet> byRank = new TreeMap<>();
    private final BitSet available = new BitSet();

    /** By {@link PodConstraints#nodeRules}, the offerings of each rank whose labels and taints admit such pods. */
    private final Map<Object, List<BitSet>> admitted = new HashMap<>();

    private final Map<PodKey, BitSet> eligible = new HashMap<>();
    private final Map<ShortlistKey, BitSet> shortlists = new HashMap<>();

    public OfferingIndex(NodePool pool) {
        this.pool = pool;
        all = pool.catalog().allowed();
        limited = !pool.catalog().spec().limits().isEmpty() || ClusterTotals.areLimited(pool.settings());
        for (int position = 0; position < all.size(); position++) {
            InstanceOffering offering = all.get(position);
            positions.put(offering, position);
            byRank.computeIfAbsent(pool.catalog().rankOf(offering), unused -> new BitSet())
                    .set(position);
            available.set(position, pool.heldBack().allows(offering));
        }
    }

    /** Whether the pod may get a node of this offering, by labels, taints, size and rank. */
    public boolean suits(PodConstraints pod, InstanceOffering offering) {
        Integer position = positions.get(offering);
        return position != null
                && eligibleFor(pod).get(position)
                && offering.room().holds(pod.requests());
    }

    /** Whether some offering suits the pod, at least by the size that the provider declares. */
    public boolean suitsAny(PodConstraints pod) {
        return !eligibleFor(pod).isEmpty();
    }

    /** The offerings that {@link #suits suit} the pod, held back or not, cheapest first. */
    public Stream<InstanceOffering> suiting(PodConstraints pod) {
        return at(eligibleFor(pod)).filter(offering -> offering.room().holds(pod.requests()));
    }

    /** The offerings whose labels and taints admit the pod, whatever their size, by rank and then by price. */
    public Stream<InstanceOffering> admitting(PodConstraints pod) {
        return admittedByRank(pod).stream().flatMap(this::at);
    }

    /** The first of these offerings in each zone and market, since where a pod may go can depend on both. */
    public static List<InstanceOffering> firstInEachZone(Stream<InstanceOffering> offerings) {
        Map<List<String>, InstanceOffering> first = new LinkedHashMap<>();
        offerings.forEach(offering ->
                first.putIfAbsent(List.of(offering.zone(), offering.id().capacityType()), offering));
        return List.copyOf(first.values());
    }

    /** The available offerings that are worth trying for any of these pods, cheapest first. */
    public List<InstanceOffering> shortlist(Collection<PodConstraints> pods) {
        Set<String> resources = resourcesOf(pods);
        Set<ShortlistKey> keys = new LinkedHashSet<>();
        pods.forEach(pod ->
                keys.add(new ShortlistKey(eligibleFor(pod), resources, pod.isConstrained() || pod.prefersSpread())));
        BitSet shared = eligibleForAll(pods);
        if (keys.size() > 1 && !shared.isEmpty()) {
            keys.add(new ShortlistKey(shared, resources, keys.stream().anyMatch(ShortlistKey::inEachZone)));
        }
        BitSet union = new BitSet();
        keys.forEach(key -> union.or(shortlists.computeIfAbsent(key, this::undominated)));
        return at(union).toList();
    }

    /** The available offerings, of this one's rank, whose labels and taints admit all of the pods, cheapest first. */
    Stream<InstanceOffering> like(InstanceOffering offering, Collection<PodConstraints> pods) {
        BitSet found = (BitSet) available.clone();
        int rank = byRank.headMap(pool.catalog().rankOf(offering)).size();
        found.and(Objects.requireNonNull(byRank.get(pool.catalog().rankOf(offering))));
        pods.forEach(pod -> found.and(admittedByRank(pod).get(rank)));
        return at(found);
    }

    private BitSet eligibleForAll(Collection<PodConstraints> pods) {
        BitSet shared = (BitSet) available.clone();
        pods.forEach(pod -> shared.and(eligibleFor(pod)));
        return shared;
    }

    /** The admitting offerings of the lowest rank in which one is large enough. */
    private BitSet eligibleFor(PodConstraints pod) {
        return eligible.computeIfAbsent(new PodKey(pod, pod.nodeRules()), unused -> {
            for (BitSet ofRank : admittedByRank(pod)) {
                // The expensive ones are large, so this seldom looks at more than one.
                for (int position = ofRank.length() - 1;
                        position >= 0;
                        position = ofRank.previousSetBit(position - 1)) {
                    InstanceOffering offering = all.get(position);
                    if (offering.room().holds(pod.requests())
                            || offering.asDeclared().room().holds(pod.requests())) {
                        return ofRank;
                    }
                }
            }
            return new BitSet();
        });
    }

    /** As {@link #suiting}, by the sizes that the provider declares, and only where earlier nodes were smaller. */
    Stream<InstanceOffering> suitingIfAsDeclared(PodConstraints pod) {
        return at(eligibleFor(pod))
                .filter(offering -> !offering.room().holds(pod.requests()))
                .map(InstanceOffering::asDeclared)
                .filter(offering -> offering.room().holds(pod.requests()));
    }

    private List<BitSet> admittedByRank(PodConstraints pod) {
        return admitted.computeIfAbsent(pod.nodeRules(), unused -> {
            boolean selects = pod.isSelective();
            // All offerings have the pool's taints.
            boolean tolerates = !all.isEmpty() && pod.tolerates(all.get(0).spec());
            return byRank.values().stream()
                    .map(ofRank -> {
                        BitSet found = new BitSet();
                        ofRank.stream()
                                .forEach(position -> found.set(
                                        position,
                                        tolerates
                                                && (!selects
                                                        || pod.admits(all.get(position)
                                                                .spec()))));
                        return found;
                    })
                    .toList();
        });
    }

    /** Leaves out each offering that a cheaper one of its market beats in every respect. */
    private BitSet undominated(ShortlistKey key) {
        Map<String, List<long[]>> keptByPlace = new HashMap<>();
        BitSet kept = new BitSet();
        key.among().stream().filter(available::get).forEach(position -> {
            InstanceOffering offering = all.get(position);
            long[] merits = meritsOf(offering, key.resources());
            List<long[]> rivals = keptByPlace.computeIfAbsent(
                    offering.id().capacityType()
                            + (key.inEachZone()
                                    ? "/" + offering.zone() + "/"
                                            + offering.spec().devices().size()
                                    : ""),
                    unused -> new ArrayList<>());
            if (rivals.stream()
                    .noneMatch(rival ->
                            IntStream.range(0, merits.length).allMatch(index -> rival[index] >= merits[index]))) {
                rivals.add(merits);
                kept.set(position);
            }
        });
        return kept;
    }

    /** Under a limit, a smaller instance may be allowed where a larger and cheaper one is not. */
    private long[] meritsOf(InstanceOffering offering, Set<String> resources) {
        Resources capacity = offering.type().node().capacity();
        return LongStream.concat(
                        resources.stream().mapToLong(offering.room()::get),
                        limited
                                ? resources.stream()
                                        .filter(name -> !name.equals(Resources.PODS))
                                        .mapToLong(name -> -capacity.get(name))
                                : LongStream.of())
                .toArray();
    }

    private static Set<String> resourcesOf(Collection<PodConstraints> pods) {
        Set<String> names = new TreeSet<>(List.of(Resources.CPU, Resources.MEMORY));
        pods.forEach(pod -> IntStream.range(0, pod.requests().size())
                .forEach(index -> names.add(pod.requests().nameAt(index))));
        return names;
    }

    private Stream<InstanceOffering> at(BitSet set) {
        return set.stream().mapToObj(all::get);
    }
}
