package dev.outrigger.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.outrigger.cli.history.HistoryJson;
import dev.outrigger.cli.history.TrialSheet;
import dev.outrigger.cli.html.SheetPage;
import dev.outrigger.engine.history.Period;
import dev.outrigger.engine.history.TrialReport;
import dev.outrigger.engine.history.TrialReport.Comparison;
import dev.outrigger.engine.history.TrialReport.Subject;
import dev.outrigger.testbed.cluster.Json;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrialOutputTest {
    private static final Instant START = Instant.parse("2026-06-01T08:00:00Z");
    private static final TrialReport REPORT = new TrialReport(
            new Period(START, START.plus(Duration.ofDays(1))),
            24,
            List.of(
                    new Comparison(START, Subject.SCALE_UP, true, "add 2 of cheap", "added 2 of cheap", 0.0, 0.0),
                    new Comparison(
                            START, Subject.SCALE_UP, false, "add 2 of <img src=x>", "added 2 of dear", -0.6, 5.0),
                    new Comparison(
                            START,
                            Subject.SCALE_DOWN,
                            false,
                            "keep ip-10-0-12-34.eu-west-1.compute.internal (NotSafeToEvictAnnotation)",
                            "removed it",
                            1.0,
                            null)),
            0);

    @Test
    void thePageSumsWhatIsKnownFitsAPhoneAndKeepsNamesAsText(@TempDir Path folder) throws IOException {
        StringWriter page = new StringWriter();
        SheetPage.write(page, TrialSheet.of(REPORT, List.of()));

        assertThat(Browser.inFrames(List.of(page.toString()), List.of(360, 1400), folder))
                .hasSize(2)
                .allSatisfy(frame -> {
                    assertThat(frame.path("overflow").asInt()).isZero();
                    assertThat(frame.path("images").asInt()).isZero();
                    assertThat(frame.path("text").asText())
                            .contains(
                                    "agreed in 1 of 3 decisions",
                                    "3.00 less",
                                    "leaves out 1 difference",
                                    "<img src=x>");
                });
    }

    @Test
    void theJsonHasEveryComparison() {
        StringWriter json = new StringWriter();
        HistoryJson.write(json, REPORT, 0);

        assertThat(Json.parse(json.toString()).findValuesAsText("actual"))
                .containsExactly("added 2 of cheap", "added 2 of dear", "removed it");
    }
}
