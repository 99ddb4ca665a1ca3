package dev.outrigger.simulator.replay;

import dev.outrigger.engine.config.PaymentTerms;
import dev.outrigger.engine.config.PaymentTerms.Usage;
import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.SimulatedInstance;
import dev.outrigger.simulator.cluster.ClusterEvent;
import dev.outrigger.simulator.replay.ReplayResult.NodeLife;
import dev.outrigger.simulator.time.Event;
import dev.outrigger.simulator.time.Timeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Follows each node from its order to its termination, which is the time that it is paid for. */
final class Fleet {
    private final Timeline timeline;
    private final Catalog catalog;
    private final List<NodeLife> lives = new ArrayList<>();

    /** The position in {@link #lives} of each instance that is not terminated. */
    private final Map<SimulatedInstance, Integer> live = new HashMap<>();

    private final Map<String, Usage> pricedGroups = new TreeMap<>();
    private final Gauge nodes;
    private final Gauge unpricedNodes;
    private final Gauge hourlyCost;

    Fleet(Timeline timeline, Catalog catalog) {
        this.timeline = timeline;
        this.catalog = catalog;
        this.nodes = new Gauge(timeline);
        this.unpricedNodes = new Gauge(timeline);
        this.hourlyCost = new Gauge(timeline);
        hourlyCost.set(catalog.terms().hourlyCommitment());
        timeline.listen(this::follow);
    }

    List<NodeLife> lives() {
        return List.copyOf(lives);
    }

    double takeMeanNodes() {
        return nodes.takeMean();
    }

    /** The mean since the last call. Null if a node had no price. */
    @Nullable
    Double takeHourlyCost() {
        double known = hourlyCost.takeMean();
        return unpricedNodes.takeMean() > 0 ? null : Double.valueOf(known);
    }

    private void follow(Event event) {
        if (event instanceof CloudEvent.Launched launched) {
            String group = launched.instance().group().name();
            live.put(launched.instance(), lives.size());
            lives.add(new NodeLife(group, second(), null, null));
            count(launched.instance(), 1);
        } else if (event instanceof ClusterEvent.ReadinessChanged changed && changed.ready()) {
            live.forEach((instance, position) -> {
                if (changed.node().equals(instance.node().orElse(null))) {
                    NodeLife life = lives.get(position);
                    lives.set(position, new NodeLife(life.nodeGroup(), life.orderedAt(), second(), null));
                }
            });
        } else if (event instanceof CloudEvent.Terminating terminating) {
            int position = Objects.requireNonNull(live.remove(terminating.instance()));
            NodeLife life = lives.get(position);
            lives.set(position, new NodeLife(life.nodeGroup(), life.orderedAt(), life.readyAt(), second()));
            count(terminating.instance(), -1);
        }
    }

    private void count(SimulatedInstance instance, int change) {
        String group = instance.group().name();
        nodes.add(change);
        PaymentTerms terms = catalog.terms();
        Double price =
                instance.purchase().map(SimulatedInstance.Purchase::hourlyPrice).orElse(catalog.hourlyPrice(group));
        if (price == null) {
            unpricedNodes.add(change);
        } else if (terms.coversNothing()) {
            // Sums of prices leave a rounding error, which must not outlive the last node.
            hourlyCost.set(live.isEmpty() ? 0 : hourlyCost.level() + change * terms.discounted(group, price));
        } else {
            // A group's configured price is an on-demand price, as it is to the engine.
            boolean spot = instance.purchase()
                    .filter(purchase -> purchase.origin().offering().isSpot())
                    .isPresent();
            pricedGroups.merge(group, new Usage(change, price, spot ? 0 : 1), Usage::plus);
            hourlyCost.set(terms.hourlyCommitment() + terms.hourlyOnTop(pricedGroups));
        }
    }

    private long second() {
        return timeline.elapsed().toSeconds();
    }
}
