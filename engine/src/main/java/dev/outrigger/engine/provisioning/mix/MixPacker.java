package dev.outrigger.engine.provisioning.mix;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Packs pods onto the cheapest mix of node types that it can find, by sequential value correction. It knows only sizes
 * and prices.
 *
 * <p>Each kind of pod has a worth in money. A pass fills one node of each type, launches the one that holds the most
 * worth for its price, and repeats. After each node, the worth of its pods moves towards what they really cost there.
 * So pods that are awkward to place gain worth, and get their places earlier in the next pass. The cheapest pass wins.
 */
public final class MixPacker {
    private static final int MOST_PASSES = 40;

    /** The search ends after this many passes that found nothing cheaper. */
    private static final int MOST_PASSES_WITH_NO_GAIN = 16;

    /** How far one pass moves a pod's worth towards its cost. A full step makes the passes swing between two packings. */
    private static final double CORRECTION = 0.7;

    /** How many of a pass's last nodes, which are its worst, are tried for merges. */
    private static final int NODES_TO_MERGE = 8;

    private final List<NodeType> types;
    private final List<PodKind> kinds;
    private final AvailableTypes available;
    private final double[][] sizes;
    private final double[] worth;
    private long steps;

    /** The types must be sorted by price, with the preferred one first among equals. */
    public MixPacker(List<NodeType> types, List<PodKind> kinds) {
        this.types = types;
        this.kinds = kinds;
        available = new AvailableTypes(types, kinds);
        sizes = kinds.stream().map(PodKind::size).toArray(double[][]::new);
        worth = kinds.stream()
                .mapToDouble(kind -> kind.types().stream()
                        .mapToDouble(type -> types.get(type).price()
                                * share(kind.size(), types.get(type).room()))
                        .min()
                        .orElse(0))
                .toArray();
    }

    /** Makes one pass, and starts further ones until it has taken {@code mostSteps}. */
    public Mix pack(long mostSteps) {
        Mix best = pass(true);
        for (int pass = 1, bestPass = 0;
                pass < MOST_PASSES
                        && pass - bestPass <= MOST_PASSES_WITH_NO_GAIN
                        && steps < mostSteps
                        && best.pods() > 1;
                pass++) {
            Mix next = pass(pass % 2 == 0);
            if (next.beats(best)) {
                best = next;
                bestPass = pass;
            }
        }
        return best;
    }

    /** How often it has compared a pod with a node. */
    public long steps() {
        return steps;
    }

    /**
     * With {@code hardestFirst}, each node is filled around the pod of the highest worth, so that such pods are not
     * left to the end.
     */
    private Mix pass(boolean hardestFirst) {
        available.reset();
        int[] waiting = kinds.stream().mapToInt(PodKind::count).toArray();
        List<Mix.FilledNode> nodes = new ArrayList<>();
        for (int hardest = hardest(waiting); hardest >= 0; hardest = hardest(waiting)) {
            int[] pods = bestFilling(waiting, hardestFirst ? hardest : -1);
            int type = pods == null ? -1 : available.cheapestFor(pods);
            if (pods == null || type < 0) {
                waiting[hardest] = 0;
            } else {
                nodes.addAll(launch(new Mix.FilledNode(type, pods), waiting));
            }
        }
        while (mergeTwo(nodes.subList(Math.max(0, nodes.size() - NODES_TO_MERGE), nodes.size()))) {
            steps += NODES_TO_MERGE * NODES_TO_MERGE * (long) worth.length;
        }
        return Mix.of(nodes, types);
    }

    private int hardest(int[] waiting) {
        int hardest = -1;
        for (int kind = 0; kind < waiting.length; kind++) {
            hardest = waiting[kind] > 0 && (hardest < 0 || worth[kind] > worth[hardest]) ? kind : hardest;
        }
        return hardest;
    }

    /** The pods of the node with the most worth for its price. Null if no type that is left takes {@code first}, or any pod. */
    private int @Nullable [] bestFilling(int[] waiting, int first) {
        int[] best = null;
        double bestValue = 0;
        for (int type : available.worthTrying()) {
            if (first < 0 || kinds.get(first).types().get(type)) {
                int[] pods = fill(type, waiting, first);
                double value = worthOf(pods) / types.get(type).price();
                if (value > bestValue * (1 + Mix.ROUNDING)) {
                    best = pods;
                    bestValue = value;
                }
            }
        }
        return best;
    }

    /** Fills one node, always with the pod that is worth most for the share of the remaining room that it takes. */
    private int[] fill(int type, int[] waiting, int first) {
        double[] room = types.get(type).room().clone();
        int[] pods = new int[waiting.length];
        if (first >= 0) {
            put(first, 1, pods, room);
        }
        int[] fitting = new int[waiting.length];
        int count = 0;
        for (int kind = 0; kind < waiting.length; kind++) {
            if (waiting[kind] > 0 && kinds.get(kind).types().get(type)) {
                fitting[count++] = kind;
            }
        }
        while (count > 0) {
            steps += count;
            int best = -1;
            double bestShare = 1;
            int kept = 0;
            for (int index = 0; index < count; index++) {
                int kind = fitting[index];
                double share = pods[kind] < waiting[kind] ? share(sizes[kind], room) : 2;
                if (share <= 1) {
                    fitting[kept++] = kind;
                    if (best < 0 || worth[kind] * bestShare > worth[best] * share) {
                        best = kind;
                        bestShare = share;
                    }
                }
            }
            count = kept;
            if (best >= 0) {
                // A third of what would fit, so that the choice is made again while there is still room to balance the
                // resources.
                put(best, Math.min(waiting[best] - pods[best], Math.max(1, (int) (1 / bestShare / 3))), pods, room);
            }
        }
        return pods;
    }

    private void put(int kind, int count, int[] pods, double[] room) {
        pods[kind] += count;
        for (int resource = 0; resource < room.length; resource++) {
            room[resource] -= count * sizes[kind][resource];
        }
    }

    /** Launches as many such nodes as there are pods for, and corrects the worth of those pods. */
    private List<Mix.FilledNode> launch(Mix.FilledNode node, int[] waiting) {
        int[] pods = node.pods();
        int times = available.left(node.type());
        for (int kind = 0; kind < pods.length; kind++) {
            times = pods[kind] == 0 ? times : Math.min(times, waiting[kind] / pods[kind]);
        }
        double error = types.get(node.type()).price() / worthOf(pods) - 1;
        for (int kind = 0; kind < pods.length; kind++) {
            worth[kind] *= 1
                    + error * CORRECTION * pods[kind] * times / kinds.get(kind).count();
            waiting[kind] -= pods[kind] * times;
        }
        available.take(node.type(), times);
        return Collections.nCopies(times, node);
    }

    /** Replaces the two nodes whose merging saves most, and returns whether there were any. */
    private boolean mergeTwo(List<Mix.FilledNode> nodes) {
        List<Mix.FilledNode> best = List.of();
        double bestSaving = 0;
        for (int second = 1; second < nodes.size(); second++) {
            for (int first = 0; first < second; first++) {
                int[] one = nodes.get(first).pods();
                int[] other = nodes.get(second).pods();
                int[] both = new int[one.length];
                Arrays.setAll(both, kind -> one[kind] + other[kind]);
                int type = available.cheapestFor(both);
                double apart = price(nodes.get(first)) + price(nodes.get(second));
                double saving = type < 0
                        ? 0
                        : apart * (1 - Mix.ROUNDING) - types.get(type).price();
                if (saving > bestSaving) {
                    best = List.of(new Mix.FilledNode(type, both), nodes.get(first), nodes.get(second));
                    bestSaving = saving;
                }
            }
        }
        for (int index = 0; index < best.size(); index++) {
            available.take(best.get(index).type(), index == 0 ? 1 : -1);
            if (index == 0) {
                nodes.add(best.get(index));
            } else {
                nodes.remove(best.get(index));
            }
        }
        return !best.isEmpty();
    }

    private double price(Mix.FilledNode node) {
        return types.get(node.type()).price();
    }

    private double worthOf(int[] pods) {
        double sum = 0;
        for (int kind = 0; kind < pods.length; kind++) {
            sum += pods[kind] * worth[kind];
        }
        return sum;
    }

    /** The largest share that the pod takes of any resource. Above one, it does not fit. */
    private static double share(double[] size, double[] room) {
        double largest = 0;
        for (int resource = 0; resource < size.length; resource++) {
            if (size[resource] > largest * room[resource]) {
                largest = room[resource] > 0 ? size[resource] / room[resource] : Double.MAX_VALUE;
            }
        }
        return largest;
    }
}
