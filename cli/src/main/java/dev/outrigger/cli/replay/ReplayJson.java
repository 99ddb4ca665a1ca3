package dev.outrigger.cli.replay;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import dev.outrigger.simulator.replay.ReplayResult;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JSON of {@code simulate}, as docs/simulate.md describes it. */
public final class ReplayJson {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    /** Enough digits for any bill, and too few to show rounding errors. */
    private static final MathContext DIGITS = new MathContext(9);

    private ReplayJson() {}

    /** One result is the document itself, and several are listed under {@code runs}. */
    public static void write(Writer out, List<NamedResult> runs) {
        try (JsonGenerator json = FACTORY.createGenerator(out)) {
            json.setPrettyPrinter(new DefaultPrettyPrinter(Separators.createDefaultInstance()
                            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                            .withArrayEmptySeparator(""))
                    .withObjectIndenter(new DefaultIndenter("  ", "\n"))
                    .withArrayIndenter(new DefaultIndenter("  ", "\n")));
            json.writeStartObject();
            if (runs.size() == 1) {
                fields(json, runs.get(0).result());
            } else {
                json.writeArrayFieldStart("runs");
                for (NamedResult run : runs) {
                    json.writeStartObject();
                    json.writeStringField("config", run.config());
                    fields(json, run.result());
                    json.writeEndObject();
                }
                json.writeEndArray();
            }
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    private static void fields(JsonGenerator json, ReplayResult result) throws IOException {
        json.writeObjectField("cost", rounded(result.cost()));
        json.writeObjectField("bound", rounded(result.bound()));
        json.writeNumberField("evictions", result.evictions());
        json.writeObjectField("podMinutesPending", rounded(result.podMinutesPending()));
        json.writeArrayFieldStart("unplaceable");
        for (ReplayResult.Unplaceable pods : result.unplaceable()) {
            json.writeStartObject();
            json.writeStringField("workload", pods.workload());
            json.writeNumberField("pods", pods.pods());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeArrayFieldStart("nodes");
        for (ReplayResult.NodeLife node : result.nodes()) {
            json.writeStartObject();
            json.writeStringField("nodeGroup", node.nodeGroup());
            json.writeNumberField("orderedAt", node.orderedAt());
            json.writeObjectField("readyAt", node.readyAt());
            json.writeObjectField("endedAt", node.endedAt());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private static @Nullable BigDecimal rounded(@Nullable Double amount) {
        return amount == null ? null : BigDecimal.valueOf(amount).round(DIGITS).stripTrailingZeros();
    }
}
