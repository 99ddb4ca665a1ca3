package dev.outrigger.groups.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.config.NamedGroup;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.testbed.aws.AwsAccount;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.AwsReply;
import dev.outrigger.testbed.aws.FakePrices;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PriceTest {
    @RegisterExtension
    static final AwsEmulator AWS = new AwsEmulator();

    private final EmulatedGroup group = new EmulatedGroup(AWS);

    @BeforeEach
    void givenPrices() {
        new FakePrices(AWS.proxy())
                .onDemand("m5.large", 0.096)
                .onDemand("m5.xlarge", 0.192)
                .onDemand("c5.large", 0)
                .spot("m5.large", AwsAccount.ZONE, 0.03)
                .spot("m5.xlarge", AwsAccount.ZONE, 0.07)
                .spot("m5.xlarge", "us-east-1b", 0.08)
                .spot("m5.xlarge", "us-east-1c", 0.09);
    }

    @Test
    void aPlainGroupHasTheListPriceForADay() {
        group.create(0);

        assertThat(quote()).isEqualTo(Quote.onDemand(0.096, "the on-demand price of m5.large", Duration.ofDays(1)));
    }

    @Test
    void windowsHasItsOwnPrice() {
        group.create("m5.large", 0, Map.of(EmulatedGroup.TEMPLATE_TAG + "label/kubernetes.io/os", "windows"));

        assertThat(quote().hourly()).isEqualTo(0.192);
    }

    @ParameterizedTest(name = "a base of {0} and {1}% on demand")
    @CsvSource({"0, 100, 0.192, 24", "0, 20, 0.192, 24", "1, 0, 0.192, 24", "0, 0, 0.08, 1"})
    void aMixedGroupHasThePriceOfItsMostExpensiveTypeZoneAndMarket(int base, int percent, double hourly, int hours) {
        group.createMixed(Map.of(), "m5.xlarge", "m5.large");
        AWS.proxy()
                .always(
                        "DescribeAutoScalingGroups",
                        (call, forward) -> forward.call()
                                .replace("<AvailabilityZones>", "<AvailabilityZones><member>us-east-1b</member>")
                                .replace("InstancesDistribution>", "Ignored>")
                                .replace(
                                        "</MixedInstancesPolicy>",
                                        "<InstancesDistribution><OnDemandBaseCapacity>" + base
                                                + "</OnDemandBaseCapacity><OnDemandPercentageAboveBaseCapacity>"
                                                + percent
                                                + "</OnDemandPercentageAboveBaseCapacity></InstancesDistribution></MixedInstancesPolicy>"));

        assertThat(quote()).satisfies(quote -> {
            assertThat(quote.hourly()).isEqualTo(hourly);
            assertThat(quote.goodFor()).hasHours(hours);
            assertThat(quote.basis()).endsWith("price of m5.xlarge, the most expensive of 2 types");
        });
    }

    @Test
    void aLaunchTemplateCanAskForSpot() {
        group.create(0);
        launchesWith("<instanceMarketOptions><marketType>spot</marketType></instanceMarketOptions>");

        assertThat(quote()).isEqualTo(Quote.spot(0.03, "the Spot price of m5.large", Duration.ofHours(1)));
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource({
        "c5.large, '', no on-demand price for c5.large",
        "r5.large, '', no on-demand price for r5.large",
        "r5.large, <instanceMarketOptions><marketType>spot</marketType></instanceMarketOptions>, Spot price in its zones",
        "m5.large, <placement><tenancy>dedicated</tenancy></placement>, dedicated"
    })
    void anUnknownPriceSaysWhyAndIsNeverZero(String type, String launch, String why) {
        group.create(type, 0, Map.of());
        launchesWith(launch);

        assertThatThrownBy(this::quote).isInstanceOf(ServiceException.class).hasMessageContaining(why);
    }

    @ParameterizedTest
    @CsvSource({
        "us-west-2, us-east-1",
        "sa-east-1, us-east-1",
        "eu-west-1, eu-central-1",
        "ap-southeast-2, ap-south-1",
        "cn-north-1, cn-northwest-1"
    })
    void thePriceListIsAskedInARegionThatServesIt(String region, String endpoint) {
        assertThat(PriceList.endpointFor(region).id()).isEqualTo(endpoint);
    }

    @ParameterizedTest
    @ValueSource(strings = {"us-gov-west-1", "us-isob-east-1", "eusc-de-east-1"})
    void aPartitionWithNoKnownPriceListIsRefused(String region) {
        assertThatThrownBy(() -> PriceList.endpointFor(region)).hasMessageContaining(region);
    }

    @Test
    void doctorNamesTheMissingPermission() {
        group.create(0);
        AWS.proxy().always("GetProducts", (call, forward) -> AwsReply.denied(call));
        Settings settings =
                EmulatedGroup.named(new NamedGroup(0, 5, group.name)).with(SavingOptions.LOOK_UP_PRICES, true);

        assertThat(EmulatedGroup.provider(AWS.endpoint(), settings).diagnose(group.deadline))
                .filteredOn(check -> !check.passed())
                .extracting(Check::detail)
                .containsExactly(
                        "the permission pricing:GetProducts is missing in us-east-1 of account 123456789012: not authorized");
    }

    private static void launchesWith(String xml) {
        AWS.proxy()
                .always(
                        "DescribeLaunchTemplateVersions",
                        (call, forward) ->
                                forward.call().replace("</launchTemplateData>", xml + "</launchTemplateData>"));
    }

    private Quote quote() {
        try (AwsNodeGroups provider = group.provider()) {
            return provider.price(provider.read(group.name, group.deadline), group.deadline);
        }
    }
}
