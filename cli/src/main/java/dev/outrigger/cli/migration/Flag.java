package dev.outrigger.cli.migration;

/** One setting of the source, by flag or by key. A bare flag has an empty value. */
record Flag(String name, String value) {}
