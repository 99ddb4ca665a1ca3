package dev.outrigger.engine.settings;

/** Inclusive bounds. */
public record Range(long min, long max) {}
