package dev.outrigger.cli;

import dev.outrigger.cli.cloud.AwsSignIn;
import dev.outrigger.cli.cloud.LocalAwsIdentity;
import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.groups.aws.AwsRules;
import dev.outrigger.groups.gke.GkeNodeGroups;
import dev.outrigger.groups.gke.GkeRules;
import dev.outrigger.groups.machineapi.MachineApiGroups;
import dev.outrigger.groups.machineapi.MachineApiRules;
import dev.outrigger.groups.machineapi.WorkloadCluster;
import dev.outrigger.groups.oci.OkeNodePools;
import dev.outrigger.groups.oci.OkeRules;
import dev.outrigger.kubernetes.ApiConnection;
import dev.outrigger.oci.OciSession;
import dev.outrigger.runtime.Provider;
import dev.outrigger.runtime.ProviderFactory;
import dev.outrigger.runtime.Wiring;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The providers that the command line supports. A factory loads its SDK only when it is called. */
final class Providers {
    private Providers() {}

    static List<Consumer<Settings>> rules(ProviderName provider) {
        return switch (provider) {
            case STATIC -> List.of();
            case AWS -> AwsRules.ALL;
            case OCI -> OkeRules.ALL;
            case GKE -> GkeRules.ALL;
            case CLUSTERAPI, OPENSHIFT -> MachineApiRules.ALL;
        };
    }

    static Wiring wiring(Supplier<ApiConnection> connection, Consumer<String> progress) {
        Map<ProviderName, ProviderFactory> factories = new EnumMap<>(ProviderName.class);
        factories.put(
                ProviderName.OCI,
                (settings, cluster, deadline) ->
                        Provider.of(new OkeNodePools(OciSession.ofConfigFile(System.getenv()), settings)));
        factories.put(
                ProviderName.AWS,
                (settings, cluster, deadline) ->
                        Provider.of(AwsSignIn.inRegionOf(settings).nodeGroups(settings)));
        factories.put(
                ProviderName.GKE,
                (settings, cluster, deadline) ->
                        Provider.of(GkeNodeGroups.create(settings, LocalAwsIdentity::resolve)));
        ProviderFactory machineApi = (settings, cluster, deadline) -> new Provider(
                new MachineApiGroups(settings, cluster.get()),
                WorkloadCluster.connect(settings, cluster.get(), deadline));
        factories.put(ProviderName.CLUSTERAPI, machineApi);
        factories.put(ProviderName.OPENSHIFT, machineApi);
        return new Wiring(factories, deadline -> connection.get(), progress);
    }
}
