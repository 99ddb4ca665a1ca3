package dev.outrigger.cli.migration;

import java.util.List;

/** Says why a flag that is no option of Outrigger's stays behind. */
final class ForeignFlags {
    private record Kind(String names, String why) {}

    private static final List<Kind> KINDS = List.of(
            new Kind(
                    "address|profiling|user-agent|max-startup-time|vmodule|one-output|add-dir-header|skip-(log-)?headers"
                            + "|(also)?logtostderr|log-.*|logging-format|leader-elect-.*|lease-resource-name|kube-(api|client)-.*",
                    "it concerns Cluster Autoscaler's own process."),
            new Kind(
                    "kubeconfig|kubernetes|cloud-config|clusterapi-cloud-config-authoritative",
                    "the function's addresses and credentials come from its stack."),
            new Kind("aws-use-static-instance-list", "instance types are always read from EC2."),
            new Kind("enable-provisioning-requests|enable-dynamic-resource-allocation", "this is always on."),
            new Kind("parallel-drain", "maxDrainParallelism alone decides."),
            new Kind(
                    "parallel-scale-up|salvo-scale-up.*",
                    "one scan always serves all pending pods, across all groups."),
            new Kind(
                    "filter-out-schedulable-pods-uses-packing",
                    "pending pods are always packed onto existing nodes first."),
            new Kind(
                    "max-binpacking-time|max-nodegroup-binpacking-duration|scale-down-simulation-timeout|fastpath-binpacking-enabled",
                    "a decision is never cut short by the clock."),
            new Kind(
                    "node-autoprovisioning-enabled",
                    "Outrigger resizes the groups that you give it, and creates none."));

    private ForeignFlags() {}

    static String whyLeft(String flag) {
        return KINDS.stream()
                .filter(kind -> flag.matches(kind.names()))
                .map(Kind::why)
                .findFirst()
                .orElse("Outrigger has no such setting.");
    }
}
