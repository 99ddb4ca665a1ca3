package dev.outrigger.function.aws;

import static dev.outrigger.function.aws.SimulatedStack.START;
import static dev.outrigger.function.aws.SimulatedStack.invoke;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Pause;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.AwsReply;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigurationInS3Test {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private static final String MINUTE = "{\"schedule\": true}";
    private static final String ADDRESS = "s3://settings/outrigger/stack/prod.yaml";

    private final SimulatedStack stack = new SimulatedStack(AWS);

    @Test
    void aConfigurationOfManyKilobytesAppliesAndSoDoesItsNextVersion() {
        String groups = IntStream.range(0, 1000)
                .mapToObj(index -> "  - 0:10:group-of-team-" + index + "\n")
                .collect(Collectors.joining("", "nodes:\n", ""));
        stack.add("prod", "observe", ADDRESS + "\n");

        AWS.account().putObject(ADDRESS, groups);
        assertThat(settings().get(ProviderOptions.NODES)).hasSize(1000);

        AWS.account().putObject(ADDRESS, "\uFEFFpaused: true\r\n");
        assertThat(settings().get(GeneralOptions.PAUSED)).isEqualTo(Pause.EVERYTHING);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a wrong key       | prod.yaml  | scaleDownEnable: false | 1       | stack/prod.yaml:1: scaleDownEnable: unknown key
            an empty object   | prod.yaml  | ' '                    | 1       | stack/prod.yaml is empty
            too large a one   | prod.yaml  | '#'                    | 1048577 | larger than the limit of 1 MiB
            a missing one     | other.yaml | {}                     | 1       | stack/other.yaml failed: NoSuchKey
            """)
    void anObjectThatCannotBeUsedIsNamed(String name, String file, String text, int repeats, String message) {
        stack.add("prod", "observe", ADDRESS.replace("prod.yaml", file));
        AWS.account().putObject(ADDRESS, text.repeat(repeats));

        assertThatThrownBy(this::settings).isInstanceOf(BadInputException.class).hasMessageContaining(message);
    }

    @Test
    void anAddressWithNoKeyIsRefused() {
        stack.add("prod", "observe", "s3://settings");

        assertThatThrownBy(this::settings).hasMessageContaining("not of the form s3://BUCKET/KEY");
    }

    @Test
    void scansGoOnWithTheLastGoodConfigurationWhileTheObjectIsDenied() {
        stack.add("prod", "observe", ADDRESS);
        AWS.account().putObject(ADDRESS, "scanInterval: 1m");
        invoke(stack.environment(START), MINUTE);

        AWS.proxy().always("GetObject", (call, forward) -> AwsReply.denied(call));
        invoke(stack.environment(START.plusSeconds(60)), MINUTE);

        assertThat(stack.outputOf("prod"))
                .filteredOn(line -> line.matches("(ScanSucceeded|BadConfiguration)=.*"))
                .containsExactly("ScanSucceeded=1", "BadConfiguration=0", "ScanSucceeded=1", "BadConfiguration=1");
        assertThat(stack.sent()).as("ticks of the default interval").isEmpty();
    }

    private Settings settings() {
        return stack.parameters()
                .source("prod", entry -> {})
                .read(SimulatedStack.deadline())
                .settings();
    }
}
