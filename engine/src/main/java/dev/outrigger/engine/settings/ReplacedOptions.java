package dev.outrigger.engine.settings;

/** Keys that mean nothing in a function. Each is accepted with a notice of what takes its place. */
final class ReplacedOptions {
    static final Section SECTION = new Section("Accepted with a notice");

    static {
        SECTION.replaced(
                "numOfReplicas",
                "The cloud runs the function, and a lease in the state store lets one invocation act at a time.");
    }

    private ReplacedOptions() {}
}
