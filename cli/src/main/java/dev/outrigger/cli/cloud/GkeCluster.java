package dev.outrigger.cli.cloud;

import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.groups.gke.GkeNodeGroups;
import dev.outrigger.kubernetes.access.ClientConfig;
import dev.outrigger.kubernetes.access.KubeContext;
import java.util.List;
import java.util.Optional;

/**
 * A cluster in a kubeconfig of {@code gcloud container clusters get-credentials}.
 *
 * @param name as {@code gke_PROJECT_LOCATION_NAME}
 */
record GkeCluster(ClientConfig kubeconfig, Optional<String> name) implements ManagedCluster {
    private static final String PLUGIN = "gke-gcloud-auth-plugin";

    static Optional<ManagedCluster> of(ClientConfig kubeconfig) {
        KubeContext context = kubeconfig.context();
        Optional<String> name = context.names().stream()
                .filter(text -> text.matches("gke_[a-z0-9.:-]+_[a-z0-9-]+_[a-z0-9-]+"))
                .findFirst();
        return name.isPresent() || context.runs(PLUGIN) || context.host().endsWith(".gke.goog")
                ? Optional.of(new GkeCluster(kubeconfig, name))
                : Optional.empty();
    }

    @Override
    public ProviderName provider() {
        return ProviderName.GKE;
    }

    @Override
    public String description() {
        return name.map(known -> "GKE cluster " + known).orElse("the GKE cluster");
    }

    @Override
    public Groups read(Settings configured, List<Node> nodes, Deadline deadline) {
        Settings settings = configured.with(
                ProviderOptions.CLUSTER_NAME,
                name.orElseThrow(() -> new BadInputException("the kubeconfig does not name its project and location")));
        // The plugin's token is gcloud's, which most users have. Application Default Credentials take a second login.
        boolean asGcloud = kubeconfig.context().runs(PLUGIN) && System.getenv("GOOGLE_APPLICATION_CREDENTIALS") == null;
        GkeNodeGroups pools = asGcloud
                ? GkeNodeGroups.withToken(settings, kubeconfig.token(deadline))
                : GkeNodeGroups.create(settings, LocalAwsIdentity::resolve);
        Groups groups = new Groups(
                pools.list(nodes, deadline),
                asGcloud ? "with the token of " + PLUGIN : "with Application Default Credentials",
                pools::price,
                () -> {});
        if (groups.listing().groups().stream().allMatch(group -> group.min() == group.max())) {
            throw new BadInputException("no node pool has autoscaling bounds that allow another size");
        }
        return groups;
    }
}
