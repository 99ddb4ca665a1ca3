package dev.outrigger.cli.cloud;

import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.groups.oci.OkeBounds;
import dev.outrigger.groups.oci.OkeNodePools;
import dev.outrigger.kubernetes.access.KubeContext;
import dev.outrigger.oci.OciSession;
import dev.outrigger.oci.Ocid;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A cluster in a kubeconfig of {@code oci ce cluster create-kubeconfig}. */
record OkeCluster(KubeContext context, Optional<String> id, Optional<String> region) implements ManagedCluster {
    private static final Map<String, String> VARIABLE_OF_FLAG =
            Map.of("--profile", "OCI_CLI_PROFILE", "--auth", "OCI_CLI_AUTH", "--config-file", "OCI_CLI_CONFIG_FILE");

    static Optional<ManagedCluster> of(KubeContext context) {
        if (!context.command().containsAll(List.of("ce", "cluster", "generate-token"))
                && !context.host().endsWith(".oci.oraclecloud.com")) {
            return Optional.empty();
        }
        Optional<String> id = context.flag("--cluster-id").filter(text -> Ocid.isOf(text, "cluster"));
        Optional<String> region = context.flag("--region")
                .or(() -> id.map(ocid -> ocid.split("\\.", -1)[3]))
                .filter(text -> !text.isEmpty());
        return Optional.of(new OkeCluster(context, id, region));
    }

    @Override
    public ProviderName provider() {
        return ProviderName.OCI;
    }

    @Override
    public String description() {
        return id.map(known -> "OKE cluster " + known).orElse("the OKE cluster")
                + region.map(known -> " in " + known).orElse("");
    }

    @Override
    public Groups read(Settings configured, List<Node> nodes, Deadline deadline) {
        String cluster = id.orElseThrow(() -> new BadInputException("the kubeconfig does not give its OCID"));
        Map<String, String> variables = new HashMap<>(System.getenv());
        variables.putAll(context.environment());
        VARIABLE_OF_FLAG.forEach(
                (flag, variable) -> context.flag(flag).ifPresent(value -> variables.put(variable, value)));
        region.ifPresent(known -> variables.put("OCI_CLI_REGION", known));
        OciSession session = OciSession.ofConfigFile(variables);
        String profile = variables.get("OCI_CLI_PROFILE");
        OkeBounds bounds = OkeBounds.find(session, cluster, deadline);
        Settings settings = configured
                .with(ProviderOptions.CLUSTER_NAME, cluster)
                .with(ProviderOptions.NODES, bounds.settings().get(ProviderOptions.NODES))
                .with(
                        ProviderOptions.NODE_GROUP_AUTO_DISCOVERY,
                        bounds.settings().get(ProviderOptions.NODE_GROUP_AUTO_DISCOVERY));
        OkeNodePools pools = new OkeNodePools(session, settings);
        return Groups.of(
                () -> withNotices(pools.list(nodes, deadline), bounds.notices()),
                "with " + (profile == null ? "the default OCI credentials" : "profile " + profile)
                        + ", and their bounds from " + bounds.source(),
                pools::price,
                pools::close);
    }

    private static GroupListing withNotices(GroupListing listing, List<String> notices) {
        return new GroupListing(listing.groups(), listing.unreadable(), Lists.join(listing.notices(), notices));
    }
}
