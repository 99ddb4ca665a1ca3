package dev.outrigger.engine.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.model.BadInputException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    /** Every key of the OKE add-on, with its default as the add-on documents it. */
    private static final String ADD_ON = """
            affinity= nodeSelectors= numOfReplicas=1 rollingUpdate= tolerations= topologySpreadConstraints= annotations=
            cluster-autoscaler.ContainerResources= authType=instance balanceSimilarNodeGroups=false balancingIgnoreLabel=
            balancingLabel= cordonNodeBeforeTerminating=false coresTotal=0:320000 daemonsetEvictionForEmptyNodes=false
            daemonsetEvictionForOccupiedNodes=true debuggingSnapshotEnabled=false emitPerNodegroupMetrics=false
            enforceNodeGroupMinSize=false estimator=binpacking expander=random expendablePodsPriorityCutoff=-10
            ignoreDaemonsetsUtilization=false ignoreMirrorPodsUtilization=false leaderElect=true
            leaderElectLeaseDuration=15s leaderElectRenewDeadline=10s leaderElectResourceLock=leases
            leaderElectRetryPeriod=2s maxAutoprovisionedNodeGroupCount=15 maxEmptyBulkDelete=10 maxFailingTime=15m
            maxGracefulTerminationSec=600 maxInactivity=10m maxNodeProvisionTime=15m maxNodesTotal=0
            maxTotalUnreadyPercentage=45 memoryTotal=0:6400000 minReplicaCount=0 nodes= nodeGroupAutoDiscovery=
            okTotalUnreadyCount=3 recordDuplicatedEvents=false scaleDownCandidatesPoolMinCount=50
            scaleDownCandidatesPoolRatio=0.1 scaleDownDelayAfterAdd=10m scaleDownDelayAfterDelete=10s
            scaleDownDelayAfterFailure=3m scaleDownEnabled=true scaleDownNonEmptyCandidatesCount=30
            scaleDownUnneededTime=10m scaleDownUnreadyTime=20m scaleDownUtilizationThreshold=0.5 scanInterval=10s
            skipNodesWithCustomControllerPods=true skipNodesWithLocalStorage=true skipNodesWithSystemPods=true
            statusConfigMapName=cluster-autoscaler-status stderrthreshold=info unremovableNodeRecheckTimeout=5m v=0
            writeStatusConfigmap=true""";

    @Test
    void everyAddOnKeyIsTakenAndAllButTheExpanderHaveTheAddOnsDefault() {
        Map<String, String> addOn = tree(ADD_ON);
        Settings settings = Settings.parse(addOn);

        assertThat(addOn).hasSize(62);
        for (Option<?> option : Options.all()) {
            Object expected =
                    option.equals(ScaleUpOptions.EXPANDER) ? List.of(ExpanderName.RANDOM) : option.defaultValue();
            assertThat(settings.get(option)).as(option.key()).isEqualTo(expected);
        }
        assertThat(settings.notices())
                .hasSize(23)
                .contains("scaleDownCandidatesPoolRatio has no effect here. Every node is examined in every scan.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "scaleDownUnneededTime",
                "scale-down-unneeded-time",
                "--scale-down-unneeded-time",
                "--scale_down_unneeded_time"
            })
    void aKeyMayBeSpeltAsItsFlag(String key) {
        assertThat(Settings.parse(Map.of(key, "1h30m")).get(ScaleDownOptions.UNNEEDED_TIME))
                .hasMinutes(90);
    }

    @Test
    void aWholeNumberMayBeWrittenAsAFloat() {
        assertThat(Settings.parse(tree("maxNodesTotal=100.0")).get(GeneralOptions.MAX_NODES_TOTAL))
                .isEqualTo(100);
    }

    @Test
    void aBareFlagMeansTrue() {
        assertThat(Settings.parse(tree("--balance-similar-node-groups="))
                        .get(ScaleUpOptions.BALANCE_SIMILAR_NODE_GROUPS))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1:5:a,0:2:https://x/b",
                "1:5:a, 0:2:https://x/b",
                "\"1:5:a, 0:2:https://x/b\"",
                "[\"1:5:a\", \"0:2:https:\\/\\/x\\u002fb\"]"
            })
    void nodesMayBePlainOrJsonOrBase64OfEither(String text) {
        String encoded = Base64.getMimeEncoder(8, new byte[] {'\n'})
                .encodeToString((text + "\n").getBytes(StandardCharsets.UTF_8));
        for (String value : List.of(text, encoded)) {
            assertThat(Settings.parse(Map.of("provider", "gke", "nodes", value)).get(ProviderOptions.NODES))
                    .containsExactly(new NamedGroup(1, 5, "a"), new NamedGroup(0, 2, "https://x/b"));
        }
    }

    @Test
    void commasBelongToADiscoveryValue() {
        Settings settings = Settings.parse(Map.of("provider", "aws", "nodeGroupAutoDiscovery", "asg:tag=a,b=c"));

        assertThat(settings.get(ProviderOptions.NODE_GROUP_AUTO_DISCOVERY)).containsExactly("asg:tag=a,b=c");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            scaleDownUneededTime=1m                | scaleDownUneededTime: unknown key; did you mean scaleDownUnneededTime?
            --cloud-provider=aws                   | did you mean provider?
            scanInterval=10                        | scanInterval: '10' has no unit: write 10s, 10m or 10h
            scanInterval=0s                        | must be at least 1s
            scaleDownUnneededTime=1d               | the largest unit is h
            scaleDownUnneededTime=-1m              | is a negative duration
            scaleDownUnneededTime=                 | has no value
            scaleDownEnabled=                      | has no value
            scaleDownEnabled=maybe                 | 'maybe' is neither true nor false
            scaleDownUtilizationThreshold=50       | '50' is not a number from 0 to 1
            scaleDownUtilizationThreshold=NaN      | is not a number
            maxNodesTotal=1.000                    | '1.000' is not a whole number
            maxNodesTotal=-1                       | '-1' is below 0
            maxNodesTotal=3000000000               | is above 2147483647
            coresTotal=8:4                         | '8:4' has its minimum above its maximum
            coresTotal=8                           | is not of the form min:max
            gpuTotal=a100:0:4,a100:1:2             | 'a100' is given twice
            expander=grpc                         | 'grpc' is not one of cheapest, random
            startupTaint=a=b:NoSchedule            | may hold only letters
            provider=aws nodes=5:1:a               | '5:1' has its minimum above its maximum
            provider=aws nodes=1:5                 | is not of the form min:max:name
            nodes=1:5:a                            | nodes: is for provider aws, oci, gke, but provider is static
            provider=clusterapi nodes=1:5:a        | but provider is clusterapi
            v=1 --v=1                              | --v: repeats the key v
            balancingLabel=a balancingIgnoreLabel=b | cannot be given together with balancingIgnoreLabel
            drainPriorityConfig=0:60 maxGracefulTerminationSec=5 | cannot be given together with maxGracefulTerminationSec
            initialNodeGroupBackoffDuration=1h     | 1h is above maxNodeGroupBackoffDuration, which is 30m
            provider=azure nodes=1:5:a             | provider: 'azure' is not one of
            """)
    void aMistakeIsNamedOnce(String configuration, String message) {
        assertThatThrownBy(() -> Settings.parse(tree(configuration)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("\n");
    }

    @Test
    void overridesLeaveTheOtherSettingsAndAreCheckedAgainstThem() {
        Settings base = Settings.parse(tree("provider=aws v=1 maxNodesTotal=9"));

        assertThat(base.overriddenBy(tree("--v=4 nodes=1:2:a")))
                .isEqualTo(Settings.parse(tree("provider=aws v=4 maxNodesTotal=9 nodes=1:2:a")));
    }

    private static Map<String, String> tree(String pairs) {
        Map<String, String> tree = new LinkedHashMap<>();
        for (String pair : pairs.split("\\s+", -1)) {
            tree.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        }
        return tree;
    }
}
