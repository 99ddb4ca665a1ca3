package dev.outrigger.cli.migration;

import java.util.List;

/**
 * An installation of Cluster Autoscaler, whatever form it was found in.
 *
 * @param defaults what it does unless told otherwise, where Outrigger's defaults differ
 * @param leftBehind what has no place in a configuration
 * @param remarks what a person should check
 */
record Source(
        String description, List<Flag> flags, List<Flag> defaults, List<String> leftBehind, List<String> remarks) {}
