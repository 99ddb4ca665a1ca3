package dev.outrigger.engine.cloud;

import java.time.Duration;

/**
 * The cloud's price for one more instance of a group.
 *
 * @param hourly what it is expected to cost, over the types, zones and markets that the cloud may choose
 * @param ceiling the most that it can cost
 * @param onDemandShare from 0 to 1: the part of {@code hourly} that is paid at on-demand rates
 * @param basis what the figure is, such as "the on-demand price of m5.large"
 * @param goodFor how long the price may be cached
 */
public record Quote(double hourly, double ceiling, double onDemandShare, String basis, Duration goodFor) {
    /** The source of the groups has no prices at all, which is not a failed look-up. */
    public static final class NotOffered extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public NotOffered() {
            super("this provider cannot look prices up", null, false, false);
        }
    }

    /** The quote for a group that launches one type, on demand. */
    public static Quote onDemand(double hourly, String basis, Duration goodFor) {
        return new Quote(hourly, hourly, 1, basis, goodFor);
    }

    /** The quote for a group that launches one type at one Spot or preemptible price. */
    public static Quote spot(double hourly, String basis, Duration goodFor) {
        return new Quote(hourly, hourly, 0, basis, goodFor);
    }
}
