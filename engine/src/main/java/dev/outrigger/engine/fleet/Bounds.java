package dev.outrigger.engine.fleet;

import dev.outrigger.engine.group.NodeGroup;
import dev.outrigger.engine.settings.ScaleUpOptions;
import dev.outrigger.engine.settings.Settings;

/**
 * The sizes between which a group is kept now.
 *
 * @param enforceMin it grows to the minimum even with no pod pending
 */
public record Bounds(int min, int max, boolean enforceMin) {
    static Bounds of(NodeGroup group, Settings settings) {
        return new Bounds(group.min(), group.max(), settings.get(ScaleUpOptions.ENFORCE_NODE_GROUP_MIN_SIZE));
    }
}
