package dev.outrigger.function.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.simulator.time.Timeline;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.regions.Region;

class EksTokensTest {
    private final Timeline time = new Timeline();
    private AwsCredentials credentials = AwsSessionCredentials.create("first", "secret", "session/token+");

    private EksTokens tokens(Region region) {
        return new EksTokens("prod", region, () -> credentials, time.clock());
    }

    @ParameterizedTest
    @CsvSource({"eu-west-1, sts.eu-west-1.amazonaws.com", "cn-north-1, sts.cn-north-1.amazonaws.com.cn"})
    void aTokenIsAPresignedCallToTheRegionsOwnSts(String region, String host) {
        String token = tokens(Region.of(region)).get();

        assertThat(token).matches("k8s-aws-v1\\.[\\w-]+");
        assertThat(URI.create(
                        new String(Base64.getUrlDecoder().decode(token.substring(token.indexOf('.') + 1)), UTF_8)))
                .hasHost(host)
                .hasPath("/")
                .hasParameter("Action", "GetCallerIdentity")
                .hasParameter("X-Amz-SignedHeaders", "host;x-k8s-aws-id")
                .matches(url -> url.getRawQuery().contains("X-Amz-Security-Token=session%2Ftoken%2B"));
    }

    @Test
    void aTokenIsReusedUntilItAgesOrTheCredentialsChange() {
        EksTokens tokens = tokens(Region.EU_WEST_1);
        String first = tokens.get();

        time.pass(Duration.ofMinutes(9));
        assertThat(tokens.get()).isEqualTo(first);

        time.pass(Duration.ofMinutes(1));
        String second = tokens.get();
        assertThat(second).isNotEqualTo(first);

        credentials = AwsSessionCredentials.create("second", "secret", "token");
        assertThat(tokens.get()).isNotEqualTo(second);
    }
}
