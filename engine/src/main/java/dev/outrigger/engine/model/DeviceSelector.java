package dev.outrigger.engine.model;

import java.util.Optional;

/** A CEL expression about a device. The engine has no CEL library, so whoever reads the cluster supplies the evaluation. Equal expressions are equal selectors. */
public interface DeviceSelector {
    /** The expression has no result for a device. The scheduler then gives up on the pod, and does not just pass over the device. */
    final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Failure(String message) {
            super(message, null, false, false);
        }
    }

    /** Why it cannot be evaluated for any device, as a phrase that quotes the expression. */
    Optional<String> problem();

    /** May throw {@link Failure}. */
    boolean matches(Device device);
}
