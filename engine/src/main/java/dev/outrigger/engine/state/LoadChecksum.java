package dev.outrigger.engine.state;

import java.time.Instant;

/**
 * The cluster's load, as far as is needed to tell that it has changed.
 *
 * @param checksum of the pods' controllers and requests, so an evicted pod and its replacement count alike
 * @param since when the load last changed, or was first seen
 * @param changed whether {@code since} is the time of a change
 */
public record LoadChecksum(long checksum, Instant since, boolean changed) {}
