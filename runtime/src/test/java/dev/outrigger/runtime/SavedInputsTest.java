package dev.outrigger.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.outrigger.engine.cloud.Catalog;
import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cloud.PoolCatalog;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.LastGood;
import dev.outrigger.engine.state.State;
import dev.outrigger.simulator.faults.RandomScans;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SavedInputsTest {
    @TempDir
    Path folder;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("seeds", 12));
    }

    /** The simulation builds its settings in code, so they are carried over as they are. The command line's tests cover their text. */
    @ParameterizedTest
    @MethodSource("seeds")
    void scansOfTheFaultSimulationDecideTheSameFromTheFile(long seed) throws IOException {
        List<ScanResult.Completed> scans = RandomScans.of(seed);
        assertThat(scans).isNotEmpty();
        for (int index = 0; index < scans.size(); index += 10) {
            ScanResult.Completed scan = scans.get(index);
            SavedInputs saved =
                    SavedInputs.read(Files.write(folder.resolve("inputs.json"), SavedInputs.within(1 << 24, scan)));
            ScanResult.Completed again = ScanResult.Completed.dryRun(
                    saved.inputs().withSettings(scan.inputs().settings()));

            assertThat(saved.isReproducedBy(again)).as("scan %d", index).isTrue();
            assertThat(again.plan().commands()).isEqualTo(scan.plan().commands());
        }
    }

    @Test
    void userDataAndTheStoredConfigurationStayOut() {
        Settings settings = Configuration.parse(
                "pools",
                "{provider: aws, clusterName: prod, nodePools: [{name: default, aws: {userData: 'echo hunter2'}}]}");
        NodeGroup pool = NodeGroup.builder("default", 0, 9, 0)
                .pool(new PoolCatalog(settings.get(ProviderOptions.NODE_POOLS).get(0), Catalog.of(List.of())))
                .build();
        State state = State.EMPTY.withLastGood(new LastGood("act", "hunter2", true, false, false));
        ScanResult.Completed scan = ScanResult.Completed.dryRun(
                new Inputs(Cluster.of(List.of()), GroupListing.of(List.of(pool)), state, settings, Instant.EPOCH));

        assertThat(new String(SavedInputs.within(1 << 20, scan), StandardCharsets.UTF_8))
                .contains("\"default\"")
                .doesNotContain("hunter2");
        assertThatThrownBy(() -> SavedInputs.within(100, scan)).hasMessageContaining("plan --save-inputs");
    }
}
