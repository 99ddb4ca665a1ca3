package dev.outrigger.engine.settings;

/** One {@code nodes} entry: {@code min:max:name}. */
public record NamedGroup(int min, int max, String name) {}
