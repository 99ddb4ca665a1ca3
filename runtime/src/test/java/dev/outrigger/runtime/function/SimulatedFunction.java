package dev.outrigger.runtime.function;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.model.Annotations;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.ServiceException;
import dev.outrigger.engine.model.WellKnownTaints;
import dev.outrigger.engine.ports.ClusterApi;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.DocumentStore;
import dev.outrigger.engine.ports.NodeGroups;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.state.State;
import dev.outrigger.runtime.Adapters;
import dev.outrigger.runtime.Configuration;
import dev.outrigger.runtime.JsonStateStore;
import dev.outrigger.runtime.MemoryDocuments;
import dev.outrigger.runtime.Setup;
import dev.outrigger.runtime.history.HistoryReader;
import dev.outrigger.runtime.metrics.Measurements;
import dev.outrigger.simulator.Simulation;
import dev.outrigger.simulator.cloud.TestGroup;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.time.Timeline;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A function on a simulated cluster. Every invocation is a cold start, unless a test keeps {@link #start()}. */
abstract class SimulatedFunction {
    static final Deadline DEADLINE = () -> Duration.ofMinutes(2);

    final Simulation world = new Simulation();
    final TestGroup general = world.group("general", 1, 9).size("4", "16Gi").withNodes(2);
    final Map<Metric, Long> metrics = new EnumMap<>(Metric.class);
    final List<Map<String, Object>> logged = new ArrayList<>();
    final List<String> messages = new ArrayList<>();
    MemoryDocuments documents = new MemoryDocuments();
    ClusterApi api = world.ports().cluster();
    NodeGroups groups = world.ports().groups();
    Measurements.Exporter exporter = Measurements.Exporter.NONE;
    String mode = "act";

    /** Null while it cannot be fetched. */
    String configuration = "{}";

    ClusterFunction start() {
        return start(documents);
    }

    ClusterFunction start(DocumentStore store) {
        return new ClusterFunction(new Host(
                new SetupSource() {
                    @Override
                    public String readEntry(Deadline deadline) {
                        return SimulatedFunction.this.mode;
                    }

                    @Override
                    public Mode follow(String entry) {
                        return Setup.parseMode(entry);
                    }

                    @Override
                    public String readConfiguration(Deadline deadline) {
                        if (configuration == null) {
                            throw new ServiceException("the bucket does not answer");
                        }
                        return configuration;
                    }

                    @Override
                    public Settings parse(String text, Mode mode) {
                        return Configuration.parse("stored", text);
                    }
                },
                (settings, deadline) -> new Adapters(api, groups, world.ports().publisher()),
                store,
                (level, message, fields) -> {
                    logged.add(fields);
                    messages.add(message);
                },
                (values, deadline) -> values.forEach(value -> metrics.put(value.metric(), value.amount())),
                exporter,
                world.timeline().clock()));
    }

    JsonNode scan() {
        return invoke(new Payload.RealScan());
    }

    JsonNode invoke(Payload payload) {
        return Json.object(
                "the reply", new String(start().invoke(payload, "manual", 1 << 20, DEADLINE), StandardCharsets.UTF_8));
    }

    void run(int minutes) {
        for (int tick = 0; tick < minutes * 6; tick++) {
            tick();
        }
    }

    void until(BooleanSupplier condition) {
        for (int tick = 0; tick < 600 && !condition.getAsBoolean(); tick++) {
            tick();
        }
        assertThat(condition.getAsBoolean()).as(world.timeline()::trace).isTrue();
    }

    private void tick() {
        world.pass(Duration.ofSeconds(10));
        try {
            start().tick("tick", DEADLINE);
        } catch (BadInputException | ServiceException failure) {
            assertThat(metrics).containsEntry(Metric.SCAN_SUCCEEDED, 0L);
        }
    }

    /** One node is under-used, and its pod takes long enough to stop for a test to intervene. */
    void givenANodeToDrain() {
        world.place(world.replicaSet("shop/db").requests("3", "1Gi"), "general-1");
        world.place(world.replicaSet("shop/web").requests("500m", "1Gi").stopsIn(Duration.ofSeconds(25)), "general-2");
    }

    void givenADrainUnderWay() {
        givenANodeToDrain();
        until(this::isDraining);
    }

    void givenPodsThatNeedTwoMoreNodes() {
        world.replicaSet("shop/big").requests("3", "1Gi").replicas(4);
        world.pass(Duration.ofSeconds(2));
    }

    boolean isDraining() {
        return markedNodes().stream().anyMatch(node -> node.hasTaint(WellKnownTaints.TO_BE_DELETED));
    }

    List<Node> markedNodes() {
        return world.cluster().nodes().stream()
                .map(SimulatedNode::view)
                .filter(node -> node.cordoned()
                        || !node.taints().isEmpty()
                        || node.annotations().has(Annotations.MARK))
                .toList();
    }

    HistoryReader history() {
        return new HistoryReader(documents.history(), DEADLINE);
    }

    Period soFar() {
        return new Period(Timeline.START, world.timeline().now().plusSeconds(1));
    }

    State state() {
        return new JsonStateStore(documents).load(DEADLINE).state();
    }
}
