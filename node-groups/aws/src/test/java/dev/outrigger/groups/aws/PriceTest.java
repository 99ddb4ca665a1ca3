package dev.outrigger.groups.aws;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.config.NamedGroup;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.testbed.aws.AwsAccount;
import dev.outrigger.testbed.aws.AwsCall;
import dev.outrigger.testbed.aws.AwsEmulator;
import dev.outrigger.testbed.aws.AwsReply;
import dev.outrigger.testbed.aws.FakePrices;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
                .onDemand("m5.2xlarge", 0.384)
                .onDemand("c5.large", 0)
                .spot("m5.2xlarge", AwsAccount.ZONE, 0.14)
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

    /** The types are m5.xlarge, m5.large and m5.2xlarge, in that order. Only the first is offered in both zones. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            on demand, by priority   | 0 | 100 | 0 | ''                             | 0.192  | 0.384 | 1      | PT24H
            on demand, the cheapest  | 0 | 100 | 0 | on-demand lowest-price         | 0.096  | 0.384 | 1      | PT24H
            the two cheapest pools   | 0 | 0   | 0 | ''                             | 0.065  | 0.14  | 0      | PT1H
            the cheapest pool        | 0 | 0   | 0 | one pool                       | 0.055  | 0.14  | 0      | PT1H
            the cheaper half         | 0 | 0   | 0 | price-capacity-optimized       | 0.065  | 0.14  | 0      | PT1H
            any pool                 | 0 | 0   | 0 | capacity-optimized             | 0.08   | 0.14  | 0      | PT1H
            the first pool           | 0 | 0   | 0 | capacity-optimized-prioritized | 0.075  | 0.14  | 0      | PT1H
            a fifth on demand        | 0 | 20  | 0 | ''                             | 0.0904 | 0.384 | 0.4248 | PT1H
            below the base           | 2 | 0   | 1 | ''                             | 0.192  | 0.384 | 1      | PT10M
            at the base              | 2 | 0   | 2 | ''                             | 0.065  | 0.384 | 0      | PT10M
            half above the base      | 2 | 50  | 3 | capacity-optimized             | 0.136  | 0.384 | 0.7059 | PT10M
            """)
    void aMixedGroupIsPricedByItsDistributionAndStrategies(
            String name,
            int base,
            int percent,
            int size,
            String strategy,
            double hourly,
            double ceiling,
            double share,
            Duration goodFor) {
        group.createMixed(Map.of(), "m5.xlarge", "m5.large", "m5.2xlarge");
        String strategyXml = switch (strategy) {
            case "" -> "";
            case "one pool" -> "<SpotInstancePools>1</SpotInstancePools>";
            case "on-demand lowest-price" -> "<OnDemandAllocationStrategy>lowest-price</OnDemandAllocationStrategy>";
            default -> "<SpotAllocationStrategy>" + strategy + "</SpotAllocationStrategy>";
        };
        AWS.proxy()
                .always(
                        "DescribeAutoScalingGroups",
                        (call, forward) -> forward.call()
                                .replace("<AvailabilityZones>", "<AvailabilityZones><member>us-east-1b</member>")
                                .replace("<DesiredCapacity>0", "<DesiredCapacity>" + size)
                                .replace("InstancesDistribution>", "Ignored>")
                                .replace(
                                        "</MixedInstancesPolicy>",
                                        EmulatedGroup.distribution(base, percent, strategyXml)
                                                + "</MixedInstancesPolicy>"));

        Quote quote = quote();

        assertThat(new double[] {quote.hourly(), quote.ceiling(), quote.onDemandShare()})
                .containsExactly(new double[] {hourly, ceiling, share}, within(0.0001));
        assertThat(quote.goodFor()).isEqualTo(goodFor);
    }

    @Test
    void manyGroupsTakeOneQueryAndNoFurtherLookUp() {
        AwsNodeGroups provider = providerOfThreeGroups();
        List<NodeGroup> groups = provider.list(List.of(), group.deadline).groups();
        int listingCalls = AWS.proxy().calls().size();

        assertThat(groups)
                .map(listed -> provider.price(listed, group.deadline).hourly())
                .containsExactlyInAnyOrder(0.096, 0.192, 0.192);
        assertThat(AWS.proxy().calls().stream().skip(listingCalls))
                .filteredOn(call -> !call.body().contains("NextToken"))
                .extracting(AwsCall::action)
                .containsExactly("GetProducts");
    }

    @Test
    void aPriceListThatHangsIsGivenUpAndAskedOnceForEachListing() {
        AwsNodeGroups provider = providerOfThreeGroups();
        AWS.proxy().hang("GetProducts");

        for (NodeGroup listed : provider.list(List.of(), group.deadline).groups()) {
            assertThatThrownBy(() -> provider.price(listed, group.deadline))
                    .hasMessageContaining("pricing:GetProducts failed");
        }

        assertThat(group.calls("GetProducts")).isEqualTo(1);
        assertThat(provider.list(List.of(), group.deadline).groups())
                .allMatch(listed -> provider.price(listed, group.deadline).hourly() > 0);
    }

    private AwsNodeGroups providerOfThreeGroups() {
        return EmulatedGroup.provider(
                AWS.endpoint(),
                EmulatedGroup.named(Stream.of("m5.large", "m5.xlarge", "m5.xlarge")
                        .map(type -> new NamedGroup(0, 5, new EmulatedGroup(AWS).create(type, 0, Map.of()).name))
                        .toArray(NamedGroup[]::new)));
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
    void doctorFailsForTheMissingPermissionOnlyIfPricesWereAskedFor() {
        group.create(0);
        AWS.proxy().always("GetProducts", (call, forward) -> AwsReply.denied(call));
        Settings settings =
                EmulatedGroup.named(new NamedGroup(0, 5, group.name)).with(SavingOptions.LOOK_UP_PRICES, true);

        assertThat(group.provider().diagnose(group.deadline))
                .allMatch(Check::passed)
                .anyMatch(check -> check.detail().contains("pricing:GetProducts is missing"));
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
        Settings patient =
                EmulatedGroup.named(new NamedGroup(0, 5, group.name)).with(SavingOptions.LOOK_UP_PRICES, true);
        try (AwsNodeGroups provider = EmulatedGroup.provider(AWS.endpoint(), patient)) {
            return provider.price(provider.read(group.name, group.deadline), group.deadline);
        }
    }
}
