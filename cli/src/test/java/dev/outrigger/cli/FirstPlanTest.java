package dev.outrigger.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.testbed.aws.AwsCall;
import dev.outrigger.testbed.aws.AwsReply;
import dev.outrigger.testbed.cluster.TestNode;
import dev.outrigger.testbed.oci.FakeNodePool;
import dev.outrigger.testbed.oci.FakeOci;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code plan} with the kubeconfig of a managed cluster, and no provider configured. */
class FirstPlanTest extends LiveCluster {
    private static final String LIST = "DescribeAutoScalingGroups";
    private static final String SHOP = "eks, get-token, --cluster-name, shop, --region, us-east-1";
    private static final String INFERRED = "workers 0:1001";
    private static final String REAL = "eks-workers 1:20";

    @BeforeAll
    static void createGroup() {
        Map<String, String> tags =
                Map.of("k8s.io/cluster-autoscaler/enabled", "true", "k8s.io/cluster-autoscaler/shop", "owned");
        AWS.account().createGroup("eks-workers", "m5.large", 1, 20, 1, tags);
    }

    @BeforeEach
    void createNodeAndProfile() throws IOException {
        for (TestNode node : nodesOf("eks-workers")) {
            admin.create(node.label("eks.amazonaws.com/nodegroup", "workers"));
        }
        Files.writeString(folder.resolve("aws-config"), """
                [profile work]
                aws_access_key_id=work
                aws_secret_access_key=test
                region=eu-west-1
                """);
    }

    @Test
    void onEksItReadsTheRealBoundsWithTheRegionAndProfileOfTheKubeconfig() throws IOException {
        Run plan = plan(eks(SHOP + ", --profile, work"));

        assertThat(groups(plan)).containsExactly(REAL);
        assertThat(plan.err()).contains("EKS cluster shop in us-east-1 were read with profile work");
        assertThat(AWS.proxy().calls()).extracting(AwsCall::accessKey).containsOnly("work");
        assertThat(System.getProperty("aws.profile")).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                      | 0.096 | 1
            lookUpPrices: false                                     | null  | 0
            prices: [{nodeGroups: [eks-workers], hourlyPrice: 0.5}] | 0.5   | 0
            """)
    void onEksThePriceIsLookedUpUnlessThatIsOffOrItIsGiven(String configuration, String price, int lookUps)
            throws IOException {
        Run plan = plan(eks(SHOP), "--config", Files.writeString(folder.resolve("config.yaml"), configuration));

        assertThat(plan.json().at("/nodeGroups/0/hourlyPrice").asText()).isEqualTo(price);
        assertThat(AWS.proxy().actions())
                .filteredOn("pricing:GetProducts"::equals)
                .hasSize(lookUps);
    }

    @Test
    void aRefusedPriceLookUpIsNamedAndKeepsTheRealGroups() throws IOException {
        AWS.proxy().always("GetProducts", (call, forward) -> AwsReply.denied(call));

        Run plan = plan(eks(SHOP));

        assertThat(groups(plan)).containsExactly(REAL);
        assertThat(plan.json().get("notices").toString()).contains("pricing:GetProducts is missing");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            eks, get-token, --cluster-name, shop, --region, eu-west-3 | k8s.io/cluster-autoscaler/shop in eu-west-3 of account 123456789012
            eks, get-token, --cluster-name, shop, --profile, wrok     | there is no AWS profile named 'wrok'
            eks, get-token                                            | the kubeconfig does not name it
            """)
    void whatIsLackingTakesOneLineAndTheGroupsAreInferred(String arguments, String lack) throws IOException {
        Run plan = plan(eks(arguments));

        assertThat(groups(plan)).containsExactly(INFERRED);
        assertThat(plan.err().lines()).singleElement().asString().contains(lack, "inferred", "provider: aws");
    }

    @Test
    void aRefusedCallIsNamedAndTheTextMarksTheGroupsAsInferred() throws IOException {
        AWS.proxy().always(LIST, (call, forward) -> AwsReply.denied(call));

        Run plan = Run.of("plan", "--kubeconfig", eks(SHOP));

        assertThat(plan.output()).contains("Groups, inferred from node labels");
        assertThat(plan.err()).contains(LIST + " is missing in us-east-1 of account 123456789012: not authorized");
    }

    @ParameterizedTest
    @CsvSource({
        "123456789012, true, role arn:aws:iam::123456789012:role/admin",
        "123456789012, false, profile work",
        "111122223333, false, is missing in us-east-1 of account 111122223333"
    })
    void theRoleOfTheKubeconfigComesFirstAndThenTheUserOfTheSameAccount(String account, boolean allowed, String note)
            throws IOException {
        AWS.proxy()
                .always(
                        LIST,
                        (call, forward) ->
                                allowed || call.accessKey().equals("work") ? forward.call() : AwsReply.denied(call));

        Run plan = plan(eks(SHOP + ", --profile, work, --role, 'arn:aws:iam::" + account + ":role/admin'"));

        assertThat(plan.err()).contains(note);
        assertThat(groups(plan)).containsExactly(account.equals("123456789012") ? REAL : INFERRED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"provider: static", "nodeGroups: [{name: workers, min: 0, max: 1001, nodeSelector: {a: b}}]"})
    void configuredGroupsWin(String configuration) throws IOException {
        Run plan = plan(eks(SHOP), "--config", Files.writeString(folder.resolve("config.yaml"), configuration));

        assertThat(groups(plan)).containsExactly(INFERRED);
        assertThat(AWS.proxy().calls()).isEmpty();
    }

    @Test
    void onOkeTheBoundsComeFromTheAddOnOrElseFromTags() throws IOException {
        try (FakeOci oci = new FakeOci()) {
            FakeNodePool general = oci.tenancy().addPool("general");
            FakeNodePool batch = oci.tenancy().addPool("batch");
            Map<String, String> user = oci.user(folder);
            Path config = Path.of(user.get("OCI_CLI_CONFIG_FILE"));
            Files.writeString(config, Files.readString(config).replace("DEFAULT", "work"));
            Path kubeconfig = kubeconfig(
                    "ce, cluster, generate-token, --cluster-id, %s, --profile, work, --config-file, '%s'"
                            .formatted(FakeOci.CLUSTER, config),
                    "OCI_CLI_ENDPOINT",
                    user.get("OCI_CLI_ENDPOINT"));

            Run unbounded = plan(kubeconfig);
            assertThat(groups(unbounded)).containsExactly(INFERRED);
            assertThat(unbounded.err().lines()).singleElement().asString().contains("minSize", "provider: oci");

            general.set("freeformTags: {minSize: '0', maxSize: '6'}");
            Run tagged = plan(kubeconfig);
            assertThat(groups(tagged)).containsExactly(general.id() + " 0:6");
            assertThat(tagged.err()).contains("are left out: batch");
            assertThat(tagged.json().at("/nodeGroups/0/hourlyPrice").asDouble()).isPositive();

            oci.tenancy().installAutoscalerAddOn("nodes", "0:4:" + batch.id() + ", 0:9:" + general.id());
            assertThat(groups(plan(kubeconfig))).containsExactly(batch.id() + " 0:4", general.id() + " 0:9");
        }
    }

    private Path eks(String arguments) throws IOException {
        return kubeconfig(
                arguments, "AWS_CONFIG_FILE", folder.resolve("aws-config").toString());
    }

    /** Its plugin ignores the arguments, and prints a token for the test's API server. */
    private Path kubeconfig(String arguments, String variable, String value) throws IOException {
        Path plugin = Files.writeString(folder.resolve("plugin"), """
                #!/bin/sh
                echo '{"status": {"token": "%s"}}'
                """.formatted(plane.outriggerToken()));
        assertThat(plugin.toFile().setExecutable(true)).isTrue();
        String exec = "exec: {command: ./plugin, args: [%s], env: [{name: %s, value: '%s'}]}"
                .formatted(arguments, variable, value);
        return Files.writeString(
                folder.resolve("kubeconfig"),
                plane.kubeconfig(plane.server(), "TOKEN").replace("token: TOKEN", exec) + "---\n");
    }

    private static Run plan(Path kubeconfig, Object... flags) {
        return Run.of(Stream.concat(Stream.of("plan", "--kubeconfig", kubeconfig, "-o", "json"), Stream.of(flags))
                .toArray());
    }

    private static List<String> groups(Run plan) {
        return plan.json()
                .get("nodeGroups")
                .valueStream()
                .map(group -> group.get("name").asText() + " " + group.get("min") + ":" + group.get("max"))
                .toList();
    }
}
