package dev.outrigger.groups.oci;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.testbed.oci.OciReply;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolPricesTest extends OkeTestBase {
    private static final String PRICE_LIST = "ListProducts";

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            OCPUs and memory          | VM.Standard.E4.Flex | {ocpus: 2, memoryInGBs: 16} | 0.074
            another series            | VM.Standard.E5.Flex | {ocpus: 4, memoryInGBs: 24} | 0.168
            beyond the free allowance | VM.Standard.A1.Flex | {ocpus: 4, memoryInGBs: 24} | 0.076
            memory included           | VM.Standard2.4      | null                        | 0.2552
            all included in the GPUs  | VM.GPU.A10.2        | null                        | 4
            bare metal                | BM.GPU.MI300X.8     | null                        | 48
            """)
    void aShapeIsPricedByItsParts(String name, String shape, String size, double hourly) {
        pool.set("{nodeShape: %s, nodeShapeConfig: %s}".formatted(shape, size));

        assertQuote(hourly, hourly, 1);
    }

    @ParameterizedTest(name = "{0} of 2 placements")
    @CsvSource({"2, 0.037, 0.037, 0", "1, 0.0555, 0.074, 0.6667"})
    void aPreemptiblePlacementCostsHalf(int preemptible, double hourly, double ceiling, double share) {
        pool.set(IntStream.rangeClosed(1, 2)
                .mapToObj(domain -> "{availabilityDomain: 'Uocm:AD-%d', preemptibleNodeConfig: %s}"
                        .formatted(domain, domain <= preemptible ? "{preemptionAction: {type: TERMINATE}}" : "null"))
                .collect(Collectors.joining(", ", "nodeConfigDetails: {size: 0, placementConfigs: [", "]}")));

        assertQuote(hourly, ceiling, share);
    }

    @ParameterizedTest
    @CsvSource({
        "VM.DenseIO.E4.Flex, does not know how the shape VM.DenseIO.E4.Flex is billed",
        "VM.Standard.E2.1.Micro, does not know how the shape VM.Standard.E2.1.Micro is billed",
        "VM.Standard.x86.Generic, does not know how the shape VM.Standard.x86.Generic is billed",
        "VM.Standard3.Flex, has no part B94176",
        "VM.GPU.Unlisted.1, its shape could not be read"
    })
    void aShapeThatCannotBePricedSaysWhy(String shape, String why) {
        pool.set("nodeShape: " + shape);

        assertThatThrownBy(this::quote).hasMessageContaining(why);
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', textBlock = """
            OCPU Per Hour  | 0         | has 0 paid rates
            OCPU Per Hour  | 0.02 0.03 | has 2 paid rates
            OCPU Per Month | 18.6      | that is priced by OCPU
            """)
    void aPartWithNoSingleHourlyRateIsUnknown(String metric, String rates, String why) {
        String prices = "{'model': 'PAY_AS_YOU_GO', 'value': "
                + rates.replace(" ", "}, {'model': 'PAY_AS_YOU_GO', 'value': ") + "}";
        String list =
                "{'items': [{'partNumber': 'B93113', 'metricName': '%s', 'prices': [{'currencyCode': 'USD', 'prices': [%s]}]}]}"
                        .formatted(metric, prices);
        oci.fail(PRICE_LIST, new OciReply(200, Map.of(), list.replace('\'', '"')));

        assertThatThrownBy(this::quote).hasMessageContaining(why);
    }

    @Test
    void theListIsAskedOnceForEachListingWithNoCredentialsEvenIfItHangs() {
        String other = oci.tenancy().addPool("batch").id();
        pools = poolsOf(Map.of("nodes", "0:5:" + pool.id() + ", 0:5:" + other));
        oci.failOnce(PRICE_LIST, OciReply.NO_RESPONSE);

        for (NodeGroup group : list().groups()) {
            assertThatThrownBy(() -> pools.price(group, deadline)).hasMessageContaining("timed out");
        }
        assertThat(list().groups())
                .hasSize(2)
                .allMatch(group -> pools.price(group, deadline).hourly() > 0);

        assertThat(oci.calls(PRICE_LIST))
                .hasSize(2)
                .noneMatch(call -> call.headers().containsKey("authorization"));
    }

    @Test
    void doctorFailsForThePriceListOnlyIfASettingNeedsIt() {
        oci.fail(PRICE_LIST, OciReply.SERVER_ERROR);

        assertThat(pools.diagnose(deadline)).allMatch(Check::passed);
        assertThat(poolsOf(Map.of("nodes", "0:5:" + pool.id(), "maxHourlyCost", "5"))
                        .diagnoseObserver(deadline))
                .filteredOn(check -> !check.passed())
                .extracting(Check::detail)
                .containsExactly("could not read the price list at 127.0.0.1: HTTP 500");
    }

    private void assertQuote(double hourly, double ceiling, double share) {
        Quote quote = quote();
        assertThat(new double[] {quote.hourly(), quote.ceiling(), quote.onDemandShare()})
                .containsExactly(new double[] {hourly, ceiling, share}, within(0.0001));
    }

    private Quote quote() {
        pools = poolsOf(Map.of("nodes", "0:5:" + pool.id(), "lookUpPrices", "true"));
        return pools.price(list().groups().get(0), deadline);
    }
}
