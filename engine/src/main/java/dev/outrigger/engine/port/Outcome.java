package dev.outrigger.engine.port;

/** What is known of a call that changes something. When in doubt, it is {@link Unknown}. */
public sealed interface Outcome {
    Outcome ACCEPTED = new Accepted();

    /** The service's own words, where it did not accept. */
    String message();

    /** The service took the order. */
    record Accepted() implements Outcome {
        @Override
        public String message() {
            return "";
        }
    }

    /**
     * The service answered, and certainly changed nothing.
     *
     * @param passing it is worth asking again soon: throttling, a busy group, a version conflict
     */
    record Refused(String message, boolean passing) implements Outcome {}

    /** A timeout, a broken connection or a server error: the change may have happened, or may yet. */
    record Unknown(String message) implements Outcome {}
}
