package dev.outrigger.engine.schedule;

import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import java.util.stream.Stream;

/** When a window is open. That follows from the clock alone, so an invocation that was missed changes nothing. */
public sealed interface Times {
    boolean contain(Instant now);

    Optional<Instant> nextChange(Instant now);

    /** Open from each start until the next end. */
    record Recurring(Recurrence start, Recurrence end, ZoneId zone) implements Times {
        @Override
        public boolean contain(Instant now) {
            return start.atOrBefore(now, zone)
                    .orElse(Instant.MIN)
                    .isAfter(end.atOrBefore(now, zone).orElse(Instant.MIN));
        }

        @Override
        public Optional<Instant> nextChange(Instant now) {
            return (contain(now) ? end : start).after(now, zone);
        }
    }

    record Once(Instant start, Instant end) implements Times {
        @Override
        public boolean contain(Instant now) {
            return !now.isBefore(start) && now.isBefore(end);
        }

        @Override
        public Optional<Instant> nextChange(Instant now) {
            return Stream.of(start, end).filter(now::isBefore).findFirst();
        }
    }
}
