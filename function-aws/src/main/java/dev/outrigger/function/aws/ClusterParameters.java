package dev.outrigger.function.aws;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.settings.ProviderName;
import dev.outrigger.engine.settings.ProviderOptions;
import dev.outrigger.engine.settings.Settings;
import dev.outrigger.runtime.Setup;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import software.amazon.awssdk.services.ssm.SsmClient;
import software.amazon.lambda.powertools.parameters.cache.CacheManager;
import software.amazon.lambda.powertools.parameters.ssm.SSMProvider;

/**
 * The stack's clusters, in Parameter Store. Nothing is cached: a change of mode must hold from the next scan on, and a
 * published version would never see a change in its environment.
 */
final class ClusterParameters {
    private static final Pattern NAME = Pattern.compile("[0-9A-Za-z][0-9A-Za-z_-]{0,99}");

    private final SSMProvider parameters;
    private final String clusters;
    private final String configurations;

    ClusterParameters(SsmClient client, String stack) {
        CacheManager noCache = new CacheManager();
        noCache.setDefaultExpirationTime(Duration.ofDays(-1));
        parameters = SSMProvider.builder()
                .withClient(client)
                .withCacheManager(noCache)
                .build();
        clusters = "/outrigger/" + stack + "/clusters";
        configurations = "/outrigger/" + stack + "/configuration";
    }

    List<String> names() {
        List<String> names =
                AwsClients.call("ssm:GetParametersByPath", clusters, () -> parameters.getMultiple(clusters))
                        .keySet()
                        .stream()
                        .sorted()
                        .toList();
        if (names.isEmpty()) {
            throw new BadInputException("Parameter Store holds no cluster under " + clusters);
        }
        return names;
    }

    ClusterEntry entry(String cluster) {
        if (!NAME.matcher(cluster).matches()) {
            throw new BadInputException("'" + cluster + "' cannot name a cluster: use letters, digits, - and _");
        }
        String parameter = clusters + "/" + cluster;
        return ClusterEntry.parse(parameter, get(parameter));
    }

    /** Where the configuration is silent, it means the cluster of this name on AWS. */
    Setup setup(String cluster, ClusterEntry entry) {
        String parameter = configurations + "/" + cluster;
        Setup given = Setup.parse(
                entry.mode(),
                parameter,
                get(parameter),
                Settings.DEFAULTS.with(ProviderOptions.PROVIDER, ProviderName.AWS));
        Settings settings = given.settings();
        return settings.get(ProviderOptions.PROVIDER) == ProviderName.AWS
                        && !settings.isGiven(ProviderOptions.CLUSTER_NAME)
                ? new Setup(given.mode(), settings.with(ProviderOptions.CLUSTER_NAME, cluster))
                : given;
    }

    private String get(String parameter) {
        return AwsClients.call("ssm:GetParameter", parameter, () -> parameters.get(parameter));
    }
}
