package dev.outrigger.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.StateStore;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.engine.state.PoolMemory;
import dev.outrigger.engine.state.State;
import dev.outrigger.engine.state.Timers;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonStateStoreTest {
    private static final Deadline DEADLINE = () -> Duration.ofMinutes(1);
    private static final ObjectMapper JSON = new ObjectMapper();

    private final MemoryDocuments documents = new MemoryDocuments();
    private final JsonStateStore store = new JsonStateStore(documents);

    @Test
    void theSampleOfThisFormatOpensWhole() throws IOException {
        store.save(FullState.build(), null, DEADLINE);
        JsonNode written = JSON.readTree(stored());
        String sample = Committed.text(
                "runtime/src/test/resources/state/format-" + JsonStateStore.FORMAT + ".json",
                written.toPrettyString() + "\n");

        assertThat(written.equals(JSON.readTree(sample)))
                .withFailMessage("The state's records have changed. If this format was released, raise FORMAT and keep"
                        + " its sample opening. Then run: " + Committed.howToRegenerate(getClass()))
                .isTrue();
        documents.replace("v1", packed(sample), DEADLINE);
        assertThat(store.load(DEADLINE).state()).isEqualTo(FullState.build());
    }

    @Test
    void theSampleOfFormat1OpensWhole() throws IOException {
        String sample;
        try (InputStream file = getClass().getResourceAsStream("/state/format-1.json")) {
            sample = new String(file.readAllBytes(), StandardCharsets.UTF_8);
        }
        documents.replace(null, packed(sample), DEADLINE);

        store.save(store.load(DEADLINE).state(), "v1", DEADLINE);

        ObjectNode before = (ObjectNode) JSON.readTree(sample.replace("\"pod\"", "\"kind\"")
                        .replace("\"groups\"", "\"pools\"")
                        .replace("\"contact\"", "\"listing\"")
                        .replace("\"strangers\"", "\"launchedByOthers\"")
                        .replace("\"purchase\"", "\"claim\"")
                        .replace("\"surging\"", "\"surges\"")
                        .replace("MARKING", "TAINTING")
                        .replace("ENDING", "SHUTTING_DOWN"))
                .get("state");
        JsonNode after = JSON.readTree(stored()).get("state");

        Iterator<JsonNode> commands = after.get("commands").elements();
        before.remove("resizes").forEach(resize -> assertIsResize(commands.next(), resize));
        before.remove("removals").forEach(removal -> assertIsRemoval(commands.next(), (ObjectNode) removal));
        before.remove("replacements").forEach(replacement -> assertIsReplacement(commands.next(), replacement));
        assertThat(commands).isExhausted();

        ObjectNode pool = (ObjectNode) before.get("pools").elements().next();
        JsonNode futile = pool.remove("futile");
        pool.withObjectProperty("claim").remove("templateVersion");
        assertHolds(after, before, "state");
        JsonNode failed = after.get("pools").elements().next().get("failedScaleUp");
        assertThat(failed.get("since")).isEqualTo(futile.get("at"));
        assertThat(failed.get("templateVersion")).isEqualTo(futile.get("templateVersion"));
        assertThat(failed.get("podKinds")).containsExactlyElementsOf(futile.findValues("kind"));
    }

    private static void assertIsResize(JsonNode command, JsonNode resize) {
        JsonNode launch = command.at("/launches/0");
        assertThat(List.of(
                        launch.get("pool"),
                        launch.at("/request/fromTarget"),
                        launch.at("/request/at"),
                        launch.get("why"),
                        launch.get("pods")))
                .containsExactly(
                        resize.get("group"),
                        resize.get("from"),
                        resize.get("at"),
                        resize.get("why"),
                        resize.get("pods"));
        assertThat(launch.get("count").asInt())
                .isEqualTo(resize.get("to").asInt() - resize.get("from").asInt());
    }

    private static void assertIsRemoval(JsonNode command, ObjectNode removal) {
        assertThat(command.get("reason")).isEqualTo(removal.remove("cause"));
        assertHolds(command.at("/removals/0"), removal.set("pool", removal.remove("group")), "removal");
    }

    private static void assertIsReplacement(JsonNode command, JsonNode replacement) {
        assertThat(List.of(command.get("since"), command.get("hourlySaving"), command.at("/removals/0/node")))
                .containsExactly(
                        replacement.get("since"), replacement.get("hourlySaving"), replacement.at("/remove/0"));
        assertThat(command.at("/removals/0/phase").asText()).isEqualTo("PENDING");
        assertThat(command.at("/launches/0/count"))
                .isEqualTo(replacement
                        .get("add")
                        .get(command.at("/launches/0/pool").asText()));
    }

    private static void assertHolds(JsonNode whole, JsonNode part, String path) {
        if (part.isObject()) {
            part.properties()
                    .forEach(field ->
                            assertHolds(whole.path(field.getKey()), field.getValue(), path + "." + field.getKey()));
        } else if (part.isArray()) {
            for (int index = 0; index < part.size(); index++) {
                assertHolds(whole.path(index), part.get(index), path + "[" + index + "]");
            }
        } else {
            assertThat((Object) whole).as(path).isEqualTo(part);
        }
    }

    @ParameterizedTest(name = "format {0}: {1}")
    @CsvSource(delimiter = '|', textBlock = """
            1 | the on-demand price of m5.large                                | 1
            1 | the Spot price of m5.large                                     | 0
            2 | the on-demand price of c5.large, the most expensive of 2 types | 1
            2 | the Spot price of c5.large, the most expensive of 2 types      | 0
            """)
    void aPriceWithNoCeilingIsItsOwnCeilingInOneMarket(int format, String basis, double share) throws IOException {
        JsonNode document = JSON.readTree(getClass().getResource("/state/format-" + format + ".json"));
        ((ObjectNode) document.findValue("price").get("known"))
                .put("hourly", 0.25)
                .put("basis", basis)
                .remove(List.of("ceiling", "onDemandShare"));
        documents.replace(null, packed(document.toString()), DEADLINE);

        assertThat(store.load(DEADLINE).state().pools().values())
                .singleElement()
                .extracting("price.known.hourly", "price.known.ceiling", "price.known.onDemandShare")
                .containsExactly(0.25, 0.25, share);
    }

    @Test
    void absentValuesAreNotWritten() throws IOException {
        State state = State.EMPTY.withPools(Map.of("general", PoolMemory.EMPTY));

        store.save(state, null, DEADLINE);

        assertThat(stored()).doesNotContain("null");
        assertThat(new JsonStateStore(documents).load(DEADLINE)).isEqualTo(new StateStore.Stored(state, "v1"));
    }

    @Test
    void aVersionIsDecodedOnceAndALostRaceIsNotRemembered() {
        assertThat(store.load(DEADLINE)).isEqualTo(new StateStore.Stored(State.EMPTY, null));
        new JsonStateStore(documents).save(FullState.build(), null, DEADLINE);
        State first = store.load(DEADLINE).state();

        assertThat(store.save(State.EMPTY, null, DEADLINE)).isEmpty();

        assertThat(store.load(DEADLINE).state()).isSameAs(first);
    }

    @Test
    void fiveThousandUnneededNodesStayWellInsideAnItem() {
        Random random = new Random(1);
        Map<String, Timers.Unneeded> unneeded = new HashMap<>();
        for (int node = 0; node < 5000; node++) {
            String name = "gke-production-general-%08x-%08x".formatted(random.nextInt(), random.nextInt());
            Instant since =
                    Instant.ofEpochSecond(1_780_000_000L + random.nextInt(86_400), random.nextInt(1_000_000_000));
            unneeded.put(Digest.of(name), new Timers.Unneeded(name, since));
        }

        store.save(
                FullState.build()
                        .withTimers(new Timers("settings", unneeded, Map.of(), Map.of(), null, null, null, null, null)),
                null,
                DEADLINE);

        assertThat(documents.read(DEADLINE).orElseThrow().bytes().length).isLessThan(200_000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "format":2    | "format":99      | has format 99, which a newer Outrigger wrote
            "format":2    | "kind":"List"    | is corrupt: it is not a state document
            "commands":[] | "commands":null  | is corrupt: state.commands is missing or wrong
            "commands":[] | "commands":[{}]  | is corrupt: state.commands[0]
            "commands":[] | "commands":[null]| is corrupt: state.commands
            ,"commands":[]| ''               | is corrupt: state.commands is missing or wrong
            "cadence":{   | "cadence":{"wakeAt":"soon", | is corrupt: state.cadence.wakeAt is missing or wrong
            "cadence":{   | "cadence":{"extra":1, | is corrupt: state.cadence.extra
            """)
    void aNewerOrCorruptDocumentIsNamedWithTheWayOut(String part, String replacement, String cause) throws IOException {
        store.save(State.EMPTY, null, DEADLINE);
        documents.replace("v1", packed(stored().replace(part, replacement)), DEADLINE);

        assertThatThrownBy(() -> store.load(DEADLINE))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("the state in table/cluster " + cause, "delete it");
    }

    @Test
    void aDocumentThatIsCutAnywhereIsCorrupt() {
        store.save(State.EMPTY, null, DEADLINE);
        byte[] whole = documents.read(DEADLINE).orElseThrow().bytes();

        for (int length = 0; length < whole.length; length++) {
            documents.replace("v" + documents.writes(), Arrays.copyOf(whole, length), DEADLINE);
            assertThatThrownBy(() -> store.load(DEADLINE)).hasMessageContaining("is not whole, gzipped JSON");
        }
    }

    private String stored() throws IOException {
        try (InputStream json = new GZIPInputStream(
                new ByteArrayInputStream(documents.read(DEADLINE).orElseThrow().bytes()))) {
            return new String(json.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private static byte[] packed(String json) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(json.getBytes(StandardCharsets.UTF_8));
        }
        return bytes.toByteArray();
    }
}
