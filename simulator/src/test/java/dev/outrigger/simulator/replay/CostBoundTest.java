package dev.outrigger.simulator.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.outrigger.engine.config.Discount;
import dev.outrigger.engine.config.PaymentTerms;
import dev.outrigger.engine.config.Reservation;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.SavingsPlan;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.simulator.replay.Catalog.NodeType;
import dev.outrigger.simulator.replay.CostBound.Amounts;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CostBoundTest {
    private static final List<NodeType> TYPES = List.of(
            new NodeType("compute", Resources.of(8, 16), true, false, 1.0),
            new NodeType("memory", Resources.of(8, 64), true, false, 2.0),
            new NodeType("general", Resources.of(8, 32), true, false, 1.9),
            new NodeType("gpu", Resources.of(16, 64).with(Catalog.GPU, 2), true, true, 10.0));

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
                TYPES,
                new PaymentTerms(Settings.DEFAULTS),
                new Amounts(daemons, 0, 0),
                new Amounts(cpu, memory, 0),
                new Amounts(gpus, gpus, gpus));

        assertThat(bound).as(name).isCloseTo(price, within(1e-9));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a reserved node holds all of the pods          | 8  | compute        | 0   | 0  | 0
            only what it cannot hold is paid for           | 20 | compute        | 0   | 0  | 1.5
            a dear reserved node saves only what it holds  | 24 | gpu            | 0   | 0  | 1
            a shared reservation goes to the largest node  | 24 | compute gpu    | 0   | 0  | 1
            an unused commitment is paid                   | 0  | memory         | 3   | 0  | 3
            a plan covers twice its commitment, at 50% off | 40 | memory         | 1   | 0  | 3
            a discount can make another type the cheapest  | 24 | compute        | 0   | 75 | 1
            all three apply together                       | 40 | general memory | 0.5 | 75 | 2
            """)
    void putsWhatIsPaidForToItsBestUse(
            String name, double cpu, String reserved, double commitment, double offMemory, double price) {
        Settings settings = Settings.DEFAULTS
                .with(SavingOptions.RESERVATIONS, List.of(new Reservation(List.of(reserved.split(" ", -1)), 1)))
                .with(SavingOptions.SAVINGS_PLANS, List.of(new SavingsPlan(List.of("compute"), commitment, 50)))
                .with(SavingOptions.DISCOUNTS, List.of(new Discount(List.of("memory"), offMemory)));
        Amounts none = new Amounts(0, 0, 0);

        Double bound = CostBound.hourly(TYPES, new PaymentTerms(settings), none, new Amounts(cpu, cpu, 0), none);

        assertThat(bound).as(name).isCloseTo(price, within(1e-9));
    }
}
