package dev.outrigger.function.aws;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.config.Settings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;

class ClusterConnectorTest {
    /** Sends nothing, and fails with the host that the call was for. */
    private static final class NoNetwork implements SdkHttpClient {
        @Override
        public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
            throw new IllegalStateException("called " + request.httpRequest().host());
        }

        @Override
        public void close() {}
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''        | us-east-1 | called eks.us-east-1
            eu-west-1 | eu-west-1 | called eks.eu-west-1
            ''        | eu-west-1 | awsRegion is eu-west-1, but the stack serves cluster shop in us-east-1
            eu-west-1 | us-east-1 | awsRegion is us-east-1, but the stack serves cluster shop in eu-west-1
            """)
    void awsRegionMustBeTheRegionInWhichTheStackServesTheCluster(String ofEntry, String configured, String outcome) {
        ClusterConnector connector = new ClusterConnector(
                "shop",
                new AwsClients(
                        new NoNetwork(),
                        Region.US_EAST_1,
                        StaticCredentialsProvider.create(AwsBasicCredentials.create("test", "test"))));
        connector.follow(new ClusterEntry("observe", "", "", ofEntry, "", ""));
        Settings settings = Settings.parse(Map.of("provider", "aws", "clusterName", "shop", "awsRegion", configured));

        assertThatThrownBy(() -> connector.connect(settings, SimulatedStack.deadline()))
                .hasMessageContaining(outcome);
    }
}
