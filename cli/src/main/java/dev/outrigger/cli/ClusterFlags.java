package dev.outrigger.cli;

import dev.outrigger.kubernetes.ApiConnection;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which live cluster a command talks to. */
final class ClusterFlags {
    @Option(names = "--kubeconfig", paramLabel = "FILE", description = "Default: KUBECONFIG, or ~/.kube/config.")
    @Nullable
    Path kubeconfig;

    @Option(names = "--context", paramLabel = "NAME", description = "Default: the kubeconfig's current context.")
    @Nullable
    String context;

    boolean areGiven() {
        return kubeconfig != null || context != null;
    }

    ApiConnection connect() {
        return ApiConnection.fromKubeconfig(kubeconfig, context);
    }
}
