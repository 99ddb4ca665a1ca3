package dev.outrigger.engine.state;

import dev.outrigger.engine.model.Lists;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The requested launches of one node group, added up to the single change of its target that the cloud is asked for. It
 * is derived from the commands, and is not stored.
 *
 * @param zones the zone of each new instance; empty if the cloud chooses
 */
public record Resize(String pool, int from, int to, Instant at, String why, List<PodCount> pods, List<String> zones) {
    /** One resize for each pool. Scale-ups that pods are waiting for come first. */
    public static List<Resize> of(List<Command> commands) {
        SortedMap<String, Resize> byPool = new TreeMap<>();
        Set<String> awaited = new HashSet<>();
        for (Command command : commands) {
            for (Launch launch : command.launches()) {
                Launch.Request request = launch.request();
                if (request == null) {
                    continue;
                }
                int from = request.fromTarget();
                byPool.merge(
                        launch.pool(),
                        new Resize(
                                launch.pool(),
                                from,
                                from + launch.count(),
                                request.at(),
                                launch.why(),
                                launch.pods(),
                                Objects.requireNonNullElse(request.zones(), List.of())),
                        Resize::plus);
                if (command.reason() == CommandReason.SCALE_UP) {
                    awaited.add(launch.pool());
                }
            }
        }
        return byPool.values().stream()
                .sorted(Comparator.comparing(resize -> !awaited.contains(resize.pool)))
                .toList();
    }

    public boolean isGrowth() {
        return to > from;
    }

    private Resize plus(Resize other) {
        return new Resize(pool, from, to + other.to - other.from, at, why, Lists.join(pods, other.pods), List.of());
    }
}
