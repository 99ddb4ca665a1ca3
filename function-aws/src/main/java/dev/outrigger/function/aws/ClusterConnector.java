package dev.outrigger.function.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outrigger.engine.config.ProviderName;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.ProviderRules;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.groups.aws.AwsNodeGroups;
import dev.outrigger.groups.aws.AwsRules;
import dev.outrigger.groups.gke.GkeRules;
import dev.outrigger.groups.machineapi.MachineApiGroups;
import dev.outrigger.groups.machineapi.MachineApiRules;
import dev.outrigger.groups.machineapi.WorkloadCluster;
import dev.outrigger.kubernetes.ApiConnection;
import dev.outrigger.runtime.Adapters;
import dev.outrigger.runtime.Connector;
import dev.outrigger.runtime.Provider;
import dev.outrigger.runtime.ProviderFactory;
import dev.outrigger.runtime.Validator;
import dev.outrigger.runtime.Wiring;
import java.time.Clock;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.eks.EksClient;
import software.amazon.awssdk.services.eks.model.Cluster;
import software.amazon.awssdk.services.secretsmanager.SecretsManagerClient;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.lambda.powertools.parameters.secrets.SecretsProvider;

/**
 * Connects to one cluster and its cloud, and reuses the connections until the secret, role, region, instance profile or
 * cluster name changes.
 */
final class ClusterConnector implements Connector {
    private final String name;
    private final AwsClients functionClients;
    private volatile ClusterEntry entry = new ClusterEntry("", "", "", "", "", "");
    private @Nullable Target target;
    private @Nullable Wiring wiring;

    private record Target(
            String kubeconfigSecret, String role, String region, String instanceProfile, String eksCluster) {}

    ClusterConnector(String name, AwsClients functionClients) {
        this.name = name;
        this.functionClients = functionClients;
    }

    /** The providers that the Lambda includes. */
    private static Map<ProviderName, ProviderFactory> providers(AwsClients aws, Target target) {
        boolean hasKubeconfig = !target.kubeconfigSecret().isEmpty();
        Map<ProviderName, ProviderFactory> providers = new TreeMap<>();
        providers.put(
                ProviderName.AWS,
                (settings, connection, deadline) ->
                        Provider.of(AwsNodeGroups.forStack(settings, aws::applyIdentity, target.instanceProfile())));
        providers.put(
                ProviderName.GKE,
                (settings, connection, deadline) -> GkeProvider.create(settings, aws, hasKubeconfig, deadline));
        ProviderFactory machineApi = (settings, connection, deadline) -> new Provider(
                new MachineApiGroups(settings, connection.get()),
                WorkloadCluster.connect(settings, connection.get(), deadline));
        providers.put(ProviderName.CLUSTERAPI, machineApi);
        providers.put(ProviderName.OPENSHIFT, machineApi);
        return providers;
    }

    /** Validates a configuration. It defaults to the {@code aws} provider and the cluster of this name. */
    static Validator validator(String cluster, Mode mode) {
        return new Validator(ProviderName.AWS, cluster, provider -> switch (provider) {
            case AWS -> AwsRules.ALL;
            case GKE -> Lists.join(GkeRules.ALL, List.<Consumer<Settings>>of(GkeProvider::check));
            case CLUSTERAPI, OPENSHIFT -> MachineApiRules.ALL;
            case STATIC ->
                mode == Mode.ACT ? ProviderRules.refusing("static only plans, but the mode is act") : List.of();
            case OCI -> ProviderRules.refusing("oci is not available in the Lambda");
        });
    }

    /** Takes effect at the next {@link #connect}. */
    void follow(ClusterEntry latest) {
        entry = latest;
    }

    /** The stack names this secret, and not the configuration, whose editor could otherwise have the kubeconfig sent to a collector. */
    String otlpHeaders() {
        String secret = entry.otlpHeadersSecret();
        return secret.isEmpty() ? "" : secretText(secret);
    }

    @Override
    public Adapters connect(Settings settings, Deadline deadline) {
        // With other providers, clusterName is that provider's name for the cluster, and the EKS cluster can only be
        // the management cluster.
        boolean onAws = settings.get(ProviderOptions.PROVIDER) == ProviderName.AWS;
        Target wanted = new Target(
                entry.kubeconfigSecret(),
                entry.role(),
                entry.region(),
                entry.instanceProfile(),
                onAws ? settings.get(ProviderOptions.CLUSTER_NAME) : name);
        requireOwnRegion(settings.get(ProviderOptions.AWS_REGION));
        if (wiring == null || !wanted.equals(target)) {
            disconnect();
            AwsClients regional =
                    wanted.region().isEmpty() ? functionClients : functionClients.in(Region.of(wanted.region()));
            AwsClients aws = wanted.role().isEmpty() ? regional : regional.as(assume(wanted.role()));
            wiring = new Wiring(
                    providers(aws, wanted),
                    unused -> wanted.kubeconfigSecret().isEmpty()
                            ? eks(wanted.eksCluster(), aws)
                            : kubeconfig(wanted.kubeconfigSecret()));
            target = wanted;
        }
        return wiring.connect(settings, deadline);
    }

    @Override
    public void disconnect() {
        if (wiring != null) {
            wiring.close();
            wiring = null;
        }
    }

    /** The stack grants its permissions for one region, so a configuration cannot choose another. */
    private void requireOwnRegion(String configured) {
        String own = entry.region().isEmpty() ? functionClients.region().id() : entry.region();
        if (!configured.isEmpty() && !configured.equals(own)) {
            throw new BadInputException("awsRegion is " + configured + ", but the stack serves cluster " + name + " in "
                    + own + "; deploy it for " + configured + ", or remove the key");
        }
    }

    private AwsCredentialsProvider assume(String role) {
        StsAssumeRoleCredentialsProvider sessions = StsAssumeRoleCredentialsProvider.builder()
                .stsClient(functionClients.build(StsClient.builder()))
                .refreshRequest(request -> request.roleArn(role).roleSessionName("outrigger"))
                .build();
        AwsCredentialsProvider translated = () -> AwsClients.call("sts:AssumeRole", role, sessions::resolveCredentials);
        // Assume the role now, so that a denial is reported once, and not as a failure of each call that needs the
        // role.
        translated.resolveCredentials();
        return translated;
    }

    private static ApiConnection eks(String eksCluster, AwsClients aws) {
        try (EksClient eks = aws.build(EksClient.builder())) {
            Cluster cluster = AwsClients.call(
                            "eks:DescribeCluster",
                            eksCluster + " in " + aws.region(),
                            () -> eks.describeCluster(request -> request.name(eksCluster)))
                    .cluster();
            if (cluster.endpoint() == null
                    || cluster.certificateAuthority() == null
                    || cluster.certificateAuthority().data() == null) {
                throw new ServiceException("EKS cluster " + eksCluster + " has no API endpoint; its status is "
                        + cluster.statusAsString());
            }
            String authority = new String(
                    Base64.getDecoder().decode(cluster.certificateAuthority().data()), UTF_8);
            return ApiConnection.of(
                    cluster.endpoint(),
                    authority,
                    new EksTokens(eksCluster, aws.region(), aws.credentials(), Clock.systemUTC()));
        }
    }

    private ApiConnection kubeconfig(String secret) {
        return ApiConnection.fromKubeconfigText("secret " + secret, secretText(secret), null);
    }

    private String secretText(String secret) {
        try (SecretsManagerClient client = functionClients.build(SecretsManagerClient.builder())) {
            SecretsProvider secrets =
                    SecretsProvider.builder().withClient(client).build();
            return AwsClients.call("secretsmanager:GetSecretValue", secret, () -> secrets.get(secret));
        } catch (IllegalArgumentException binary) {
            throw new BadInputException("secret " + secret + " is binary; store its text with --secret-string");
        }
    }
}
