package dev.outrigger.groups.gke;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.Quote;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.testbed.google.FakeGoogleCloud;
import dev.outrigger.testbed.google.FakeInstanceGroup;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PriceTest {
    @AutoClose
    private final FakeGoogleCloud cloud = new FakeGoogleCloud();

    private final FakeInstanceGroup pool = cloud.addPool("web", 0);
    private final Deadline deadline = Deadline.after(Duration.ofMinutes(2));
    private final GkeNodeGroups groups =
            Providers.of(cloud.endpoint(), Providers.ALL_POOLS.with(SavingOptions.LOOK_UP_PRICES, true));

    @BeforeEach
    void addMachineTypes() {
        cloud.addMachineType("e2-medium", 2, 4);
        List.of("n1-standard-4", "custom-4-15360", "n2d-custom-4-15360", "n2-custom-4-15360-ext")
                .forEach(type -> cloud.addMachineType(type, 4, 15));
        List.of("c2-standard-4", "c3-standard-4", "c3-standard-4-lssd")
                .forEach(type -> cloud.addMachineType(type, 4, 16));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            cores and memory   | e2-standard-4      | {}                                    | 0.128   | 1
            Spot               | e2-standard-4      | scheduling: {provisioningModel: SPOT} | 0.032   | 0
            preemptible        | n2-highmem-4       | scheduling: {preemptible: true}       | 0.0656  | 0
            a shared core      | e2-medium          | {}                                    | 0.032   | 1
            Arm                | t2a-standard-2     | {}                                    | 0.0772  | 1
            an unnamed family  | c2-standard-4      | {}                                    | 0.208   | 1
            custom             | n2d-custom-4-15360 | {}                                    | 0.1745  | 1
            custom N1          | custom-4-15360     | {}                                    | 0.198   | 1
            built-in GPUs      | g2-standard-24     | {}                                    | 2.008   | 1
            GPUs on Spot       | g2-standard-24     | scheduling: {provisioningModel: SPOT} | 0.502   | 0
            GPUs listed again  | g2-standard-24     | guestAccelerators: [{acceleratorType: nvidia-l4, acceleratorCount: 2}]         | 2.008 | 1
            attached GPUs      | n1-standard-4      | guestAccelerators: [{acceleratorType: nvidia-tesla-v100, acceleratorCount: 2}] | 5.14  | 1
            """)
    void aMachineIsPricedByItsParts(String name, String type, String properties, double hourly, double share) {
        pool.addToTemplate("machineType: " + type);
        pool.addToTemplate(properties);

        Quote quote = quote();

        assertThat(new double[] {quote.hourly(), quote.ceiling(), quote.onDemandShare()})
                .containsExactly(new double[] {hourly, hourly, share}, within(1e-9));
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', textBlock = """
            machineType: c3-standard-4                                                  | no on-demand rate for c3 core in europe-west1
            machineType: c3-standard-4-lssd                                             | how the machine type c3-standard-4-lssd is billed
            machineType: n2-custom-4-15360-ext                                          | how the machine type n2-custom-4-15360-ext is billed
            machineType: absent-1                                                       | its instance template could not be read
            guestAccelerators: [{acceleratorType: nvidia-l4-vws, acceleratorCount: 1}]  | no on-demand rate for nvidia-l4-vws
            scheduling: {provisioningModel: FLEX_START}                                 | FLEX_START
            scheduling: {nodeAffinities: [{key: node-group}]}                           | sole tenancy
            confidentialInstanceConfig: {enableConfidentialCompute: true}               | Confidential VM
            'metadata: {items: [{key: kube-env, value: "AUTOSCALER_ENV_VARS: os=windows"}]}' | Windows
            """)
    void aMachineThatCannotBePricedSaysWhy(String properties, String why) {
        pool.addToTemplate(properties);

        assertThatThrownBy(this::quote).hasMessageContaining(why);
    }

    @Test
    void ratesThatDifferByRoundingAreOneAndOthersAreAmbiguous() {
        cloud.addSku("E2 Instance Core running in EMEA", 0.0201);
        cloud.addSku("N2 Instance Ram running in EMEA", 0.005);
        assertThat(quote().hourly()).isCloseTo(0.1284, within(1e-9));

        pool.addToTemplate("machineType: n2-highmem-4");
        assertThatThrownBy(this::quote).hasMessageContaining("more than one on-demand rate for n2 ram");
    }

    @Test
    void allGroupsShareOneReadWhichGoesOnWhereItFailed() {
        cloud.addPool("batch", 0);
        cloud.limitCatalogPages(1);
        for (NodeGroup group : listed()) {
            assertThatThrownBy(() -> groups.price(group, deadline)).hasMessageContaining("currently unavailable");
        }

        cloud.limitCatalogPages(100);
        for (int scan = 0; scan < 2; scan++) {
            assertThat(listed())
                    .hasSize(2)
                    .allMatch(group -> groups.price(group, deadline).hourly() > 0);
        }

        assertThat(cloud.requests())
                .filteredOn(request -> request.path().endsWith("/skus"))
                .map(request -> request.parameters().getOrDefault("pageToken", "first"))
                .containsExactly("first", "40", "40", "80");
    }

    @Test
    void doctorFailsForADisabledApiOnlyIfPricesWereAskedFor() {
        cloud.fail("/skus", 403, "accessNotConfigured");

        assertThat(Providers.of(cloud.endpoint(), Providers.ALL_POOLS).diagnose(deadline))
                .allMatch(Check::passed);
        assertThat(groups.diagnose(deadline))
                .filteredOn(check -> !check.passed())
                .singleElement()
                .satisfies(check -> {
                    assertThat(check.detail()).contains("cloudbilling.services.skus.list", "accessNotConfigured");
                    assertThat(check.remedy()).contains("Enable the Cloud Billing API");
                });
    }

    private List<NodeGroup> listed() {
        return groups.list(List.of(), deadline).groups();
    }

    private Quote quote() {
        return groups.price(listed().get(0), deadline);
    }
}
