package dev.outrigger.acceptance.scheduler;

import dev.outrigger.testbed.cluster.TestNode;
import java.util.List;

/** Nodes with the labels, taints and resources that {@link RandomPods} ask for. */
final class RandomNodes {
    static final String ZONE = "topology.kubernetes.io/zone";
    static final String HOSTNAME = "kubernetes.io/hostname";
    static final String WIDGET = "example.com/widget";
    static final List<String> ZONES = List.of("a", "b", "c");

    private RandomNodes() {}

    static TestNode node(String name, Dice dice) {
        TestNode node = TestNode.named(name)
                .size(dice.oneOf("2", "3920m", "4", "8"), dice.oneOf("4Gi", "8G", "16Gi", "16252928Ki"))
                .resource("pods", dice.oneOf("4", "8", "110", "110"));
        dice.maybe(90, () -> node.zone(dice.oneOf(ZONES)));
        dice.maybe(70, () -> node.label("disk", dice.oneOf("ssd", "hdd")));
        dice.maybe(70, () -> node.label("generation", dice.oneOf("3", "5", "10", "unknown")));
        dice.maybe(70, () -> node.label("rack", dice.oneOf("r1", "r2", "")));
        dice.maybe(80, () -> node.resource("ephemeral-storage", dice.oneOf("10Gi", "50G")));
        dice.maybe(40, () -> node.resource(WIDGET, dice.oneOf("1", "4")));
        dice.maybe(40, () -> node.resource("hugepages-2Mi", dice.oneOf("128Mi", "1Gi")));
        dice.maybe(20, () -> node.taint("dedicated", dice.oneOf("batch", "web"), effect(dice)));
        dice.maybe(10, () -> node.taint("spot", "", effect(dice)));
        return node;
    }

    static String effect(Dice dice) {
        return dice.oneOf("NoSchedule", "NoSchedule", "NoExecute", "PreferNoSchedule");
    }
}
