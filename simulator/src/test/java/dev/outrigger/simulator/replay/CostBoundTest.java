package dev.outrigger.simulator.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.outrigger.engine.model.Resources;
import dev.outrigger.simulator.replay.Catalog.NodeType;
import dev.outrigger.simulator.replay.CostBound.Amounts;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CostBoundTest {
    private static final List<NodeType> TYPES = List.of(
            new NodeType(Resources.of(8, 16), true, false, 1.0),
            new NodeType(Resources.of(8, 64), true, false, 2.0),
            new NodeType(Resources.of(8, 32), true, false, 1.9),
            new NodeType(Resources.of(16, 64).with(Catalog.GPU, 2), true, true, 10.0));

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            nothing costs nothing                         | 0  | 0  | 0 | 0 | 0
            a small pod pays for part of a node           | 2  | 1  | 0 | 0 | 0.25
            memory can be what counts                     | 1  | 32 | 0 | 0 | 1
            two types are mixed where that is cheaper     | 16 | 80 | 0 | 0 | 3
            DaemonSets take room on every node            | 12 | 1  | 0 | 2 | 2
            a GPU is paid for by its share of a node      | 0  | 0  | 1 | 0 | 5
            other pods use what a GPU's share leaves free | 15 | 1  | 1 | 0 | 6
            """)
    void isTheCheapestFractionalNodes(
            String name, double cpu, double memory, double gpus, double daemons, double price) {
        Double bound = CostBound.hourly(
                TYPES, new Amounts(daemons, 0, 0), new Amounts(cpu, memory, 0), new Amounts(gpus, gpus, gpus));

        assertThat(bound).as(name).isCloseTo(price, within(1e-9));
    }
}
