package dev.outrigger.cli;

import static dev.outrigger.cli.TestSnapshot.system;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.cluster.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens the page once in headless Chromium, where {@code page-driver.js} uses it and records what it shows. */
class PlanPageTest {
    private static final String MARKUP = "</template></script>\"'><img src=x onerror=alert(1)>{{x}}&amp;";

    private static String page;
    private static JsonNode seen;

    @BeforeAll
    static void usePage(@TempDir Path folder) throws IOException {
        page = new TestSnapshot()
                .nodes("dns-1", "dns-2", "empty", MARKUP)
                .replicas(system("coredns"), "dns-1", "dns-2")
                .add(Workload.named(MARKUP).namespace("shop").on(MARKUP).running())
                .run("plan", "--output", "html")
                .output();
        String driver = Files.readString(Path.of("src/test/resources/page-driver.js"));
        seen = Browser.open(page.replace("</body>", "<script>" + driver + "</script></body>"), folder);
    }

    @Test
    void refersToNothingOutsideItself() {
        assertThat(page).doesNotContain("http:", "https:", "<link", "url(", "@import");
        assertThat(seen.get("loaders").asInt()).isZero();
    }

    @Test
    void drawsEveryNodeAndKeepsMarkupInNamesAsText() {
        assertThat(texts("all")).containsExactlyInAnyOrder("busy", "dns-1", "dns-2", "empty", MARKUP);
        assertThat(seen.get("detail").asText()).contains("NotReplicated", "shop/" + MARKUP, "Deployment");
    }

    @Test
    void ranksBlockers() {
        assertThat(texts("causes")).containsExactly("UnmovableKubeSystemPod", "NotReplicated");
    }

    @Test
    void showsWhatTheClusterAndEachBlockerCost() {
        assertThat(Example.run("plan", "--output", "html").output())
                .contains("nodes cost ", "2 nodes, at 276.48 a month", "blocks cost <b>276.48 a month</b>");
    }

    @Test
    void showsAnUnknownPriceAsUnknown(@TempDir Path folder) throws IOException {
        Path config = Files.writeString(
                folder.resolve("config.yaml"), Files.readString(Example.CONFIG).replace("hourlyPrice: 0.192", ""));

        assertThat(page).contains("cost is unknown", "price unknown").doesNotContain("a month");
        assertThat(Run.of("plan", "--snapshot", Example.CLUSTER, "--config", config, "--output", "html")
                        .output())
                .contains("price unknown", "2 nodes, at an unknown cost");
    }

    @Test
    void searchesAndFilters() {
        assertThat(texts("searched")).containsExactly("dns-1", "dns-2");
        assertThat(texts("unneeded")).containsExactly("empty");
        assertThat(texts("byCause")).containsExactly(MARKUP);
    }

    @Test
    void switchesBetweenLightAndDark() {
        assertThat(texts("backgrounds")).containsExactlyInAnyOrder("rgb(246, 247, 249)", "rgb(17, 21, 27)");
    }

    private static List<String> texts(String step) {
        return seen.get(step).valueStream().map(JsonNode::asText).toList();
    }
}
