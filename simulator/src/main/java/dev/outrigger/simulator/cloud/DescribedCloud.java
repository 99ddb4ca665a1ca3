package dev.outrigger.simulator.cloud;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.config.DescribedGroup;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.simulator.cluster.SimulatedCluster;
import dev.outrigger.simulator.time.Timeline;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** A cloud whose groups are a configuration's {@code nodeGroups}. It launches an instance the moment it is ordered. */
public final class DescribedCloud extends Cloud {
    public DescribedCloud(Timeline timeline, SimulatedCluster cluster) {
        super(timeline, cluster);
    }

    /** Adds a group that has a template, and orders its first nodes. Each is Ready {@code bootTime} after its order. */
    public void add(DescribedGroup described, int target, Duration bootTime) {
        Group group = new TemplateGroup(service, described);
        group.launchTime = Duration.ZERO;
        group.readyTime = Collections.min(List.of(group.readyTime, bootTime));
        group.bootTime = bootTime.minus(group.readyTime);
        groups.put(described.name(), group);
        service.setTarget(group, target, false);
    }

    private static final class TemplateGroup extends Group {
        private final NodeTemplate node;
        private final Labels options;

        TemplateGroup(AutoScaling service, DescribedGroup described) {
            super(service, described.name(), described.min(), described.max());
            NodeTemplate given = Objects.requireNonNull(described.template());
            String zone = Objects.requireNonNullElse(WellKnownLabels.zoneOf(given.labels()), zones.get(0));
            zones = List.of(zone);
            hourlyPrice = described.hourlyPrice();
            options = described.options();
            node = NodeTemplate.of(
                    given.labels().with(WellKnownLabels.ZONE, zone),
                    given.taints(),
                    given.capacity(),
                    given.allocatable());
        }

        @Override
        public NodeTemplate template() {
            return node;
        }

        @Override
        public NodeTemplate nodeIn(String zone) {
            return node;
        }

        @Override
        public NodeGroup view() {
            return super.view().toBuilder().options(options).build();
        }
    }
}
