package dev.outrigger.engine.state;

/** Stands for {@code count} interchangeable pods by the {@link Digest} of one of them. */
public record PodSample(String pod, int count) {}
