package dev.outrigger.simulator.faults;

import dev.outrigger.simulator.cloud.CloudEvent;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.time.Event;
import java.util.Optional;

/** Recognises the windows between the read of a group and the write that follows it. */
final class GroupWindows {
    private GroupWindows() {}

    static Optional<Window> outsideChange(Witness.Write write, Group group) {
        boolean changed = write.since(Call.Kind.READ_GROUP, group.name(), CloudEvent.class)
                        .anyMatch(event -> isOutsideChange(event, group))
                || write.since(Call.Kind.READ_GROUP, group.name(), Purchases.Unfenced.class)
                        .anyMatch(other -> other.group().equals(group) && other.isStrangerTo(write));
        return Optional.of(Window.OUTSIDE_CHANGE).filter(window -> changed);
    }

    /** For what depends on the size of every group. */
    static Optional<Window> outsideChangeOfAny(Witness.Write write, Group group) {
        return outsideChange(write, group).or(() -> otherGroupChanged(write, group));
    }

    static Optional<Window> lateLaunch(Witness.Write write, Group group) {
        return write.since(Call.Kind.READ_GROUP, group.name(), CloudEvent.Launched.class)
                .filter(launch -> write.call().is(Call.Kind.RESIZE)
                        && launch.machine().group().equals(group))
                .findAny()
                .map(launch -> Window.LATE_LAUNCH);
    }

    private static boolean isOutsideChange(CloudEvent event, Group group) {
        if (event instanceof CloudEvent.TargetChanged change) {
            return change.group().equals(group) && !change.byOutrigger() && change.from() != change.to();
        }
        return event instanceof CloudEvent.Ending ending
                && ending.machine().group().equals(group)
                && (ending.cause() == CloudEvent.Cause.RECLAIMED || ending.cause() == CloudEvent.Cause.UPGRADED);
    }

    /** Of the other groups, a scan's last read is its listing. */
    private static Optional<Window> otherGroupChanged(Witness.Write write, Group group) {
        boolean changed = write.by()
                .events(write.by().listingPosition, Event.class)
                .anyMatch(event -> (event instanceof CloudEvent.TargetChanged change
                                && !change.byOutrigger()
                                && change.to() > change.from()
                                && !change.group().equals(group))
                        || (event instanceof Purchases.Unfenced other
                                && !other.group().equals(group)
                                && other.isStrangerTo(write)));
        return Optional.of(Window.OUTSIDE_CHANGE).filter(window -> changed);
    }
}
