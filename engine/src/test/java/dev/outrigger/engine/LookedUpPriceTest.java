package dev.outrigger.engine;

import static dev.outrigger.engine.fixture.GroupBuilder.group;
import static dev.outrigger.engine.fixture.NodeBuilder.node;
import static dev.outrigger.engine.fixture.PodBuilder.pod;
import static dev.outrigger.engine.fixture.Situation.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.fixture.Situation;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.state.PriceLookUp;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a decision makes of the prices in the state. */
class LookedUpPriceTest {
    private static final PriceLookUp MIXED =
            new PriceLookUp("", NOW, new PriceLookUp.Known(0.04, 0.1, 0.5, "a mix", NOW), null);

    @Test
    void theReportGivesTheExpectedPriceAndNamesTheCeiling() {
        GroupStatus group =
                with(Situation.of(), "general", MIXED).decide().plan().groups().get(0);

        assertThat(group.hourlyPrice()).isEqualTo(0.04);
        assertThat(group.reasons())
                .extracting(Reason::message)
                .contains("a node of group general costs 0.0400 an hour, and at most 0.1000: a mix, as of " + NOW);
    }

    @Test
    void maxHourlyCostCountsTheCeilingOfPresentAndNewNodes() {
        Situation situation = Situation.of(
                        node("a"),
                        pod("old").cpu("3").on("a"),
                        pod("web").cpu("3").times(5))
                .set("maxHourlyCost", 0.35);

        assertThat(with(situation, "general", MIXED).decide().growth()).isEqualTo("general+2");
    }

    @Test
    void maxHourlyCostCountsTheCeilingOfAGroupThatCannotBeRead() {
        Situation situation = Situation.of(
                        group("general"), node("a"), group("other").with(group -> group.hourlyPrice(0.1)))
                .set("maxHourlyCost", 0.35);
        with(situation, "general", MIXED)
                .watchedFor("1m")
                .unreadable("general")
                .and(pod("web").cpu("3").times(6));

        assertThat(situation.decide().growth()).isEqualTo("other+2");
    }

    @Test
    void failedLookUpsGiveOneNoticeAndEachGroupItsReason() {
        Situation situation = Situation.of();
        for (String name : List.of("a", "b", "c", "d", "e")) {
            with(situation.and(group(name)), name, new PriceLookUp("", NOW, null, name.equals("b") ? "odd" : "denied"));
        }

        Plan plan = situation.decide().plan();

        assertThat(plan.notices())
                .extracting(Reason::message)
                .containsExactly(
                        "the prices of 5 groups are unknown, or the last ones known: denied (a, c, d, and 1 more); odd (b)");
        assertThat(plan.groups())
                .allSatisfy(group ->
                        assertThat(group.reasons()).extracting(Reason::code).contains(ReasonCode.PRICE_LOOK_UP_FAILED));
    }

    private static Situation with(Situation situation, String group, PriceLookUp price) {
        return situation.remembering(state -> state.editPool(group, draft -> draft.price = price));
    }
}
