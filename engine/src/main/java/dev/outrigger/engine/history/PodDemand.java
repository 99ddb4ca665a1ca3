package dev.outrigger.engine.history;

import dev.outrigger.engine.disruption.DrainBlockers;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a replay needs to know of a workload's pods. Its text is the detail of a {@link Series.Kind#DEMAND} series. */
public record PodDemand(Role role, long millicores, long memoryBytes, long gpus) {

    private static final Pattern TEXT =
            Pattern.compile("(MOVABLE|UNMOVABLE|DAEMON) ([0-9]{1,18}) ([0-9]{1,18}) ([0-9]{1,18})");

    public enum Role {
        MOVABLE,
        UNMOVABLE,
        DAEMON
    }

    static PodDemand of(Pod pod) {
        Resources requests = pod.shape().requests();
        String gpu = Gpus.resourceIn(requests);
        Role role = pod.belongsToNode() ? Role.DAEMON : DrainBlockers.neverMoves(pod) ? Role.UNMOVABLE : Role.MOVABLE;
        return new PodDemand(role, requests.cpu(), requests.memory(), gpu == null ? 0 : requests.get(gpu));
    }

    public static Optional<PodDemand> parse(String text) {
        Matcher parts = TEXT.matcher(text);
        return parts.matches()
                ? Optional.of(new PodDemand(
                        Role.valueOf(parts.group(1)),
                        Long.parseLong(parts.group(2)),
                        Long.parseLong(parts.group(3)),
                        Long.parseLong(parts.group(4))))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return role + " " + millicores + " " + memoryBytes + " " + gpus;
    }
}
