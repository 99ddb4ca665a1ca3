package dev.outrigger.runtime;

import static dev.outrigger.engine.explain.Words.spelling;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.NodeDecision;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.RollStatus;
import dev.outrigger.engine.ports.Check;
import dev.outrigger.engine.report.Changes;
import dev.outrigger.engine.report.GroupReport;
import dev.outrigger.engine.report.NodeReport;
import dev.outrigger.engine.report.Report;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.Action;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** The report that scripts read, as docs/report.md describes it. Fields may be added, and never changed or removed. */
public final class JsonReport {
    private static final JsonFactory FACTORY =
            JsonFactory.builder().disable(StreamWriteFeature.AUTO_CLOSE_TARGET).build();

    private final JsonGenerator json;

    @FunctionalInterface
    private interface Fields<T> {
        void write(JsonReport report, T subject) throws IOException;
    }

    private JsonReport(JsonGenerator json) {
        this.json = json;
    }

    /** Streams the whole report, indented and with a final line break. The writer stays open. */
    public static void write(ScanResult result, Writer out) {
        indented(out, JsonReport::result, result);
    }

    /** The findings of {@code doctor}. */
    public static void write(List<Check> checks, Writer out) {
        indented(out, JsonReport::checks, checks);
    }

    /** Any other document, indented in the same way. */
    public static void write(Writer out, ObjectMapper mapper, ObjectNode document) {
        indented(
                out,
                (report, fields) -> {
                    for (Map.Entry<String, JsonNode> field : fields.properties()) {
                        report.json.writeFieldName(field.getKey());
                        mapper.writeValue(report.json, field.getValue());
                    }
                },
                document);
    }

    /** The report in UTF-8 on one line. Above the limit, it omits nodes and pods and sets {@code truncated}. */
    public static byte[] within(int maxBytes, ScanResult result) {
        try {
            return compact(maxBytes, JsonReport::result, result);
        } catch (LimitedBytes.TooLong whole) {
            return compact(
                    Integer.MAX_VALUE,
                    (report, cut) -> {
                        report.json.writeStringField(
                                "truncated",
                                "the whole report is past the reply's limit of " + maxBytes
                                        + " bytes, so nodes and pendingPods are left out; the plan command prints it all");
                        report.summary((ScanResult.Completed) cut);
                    },
                    result);
        }
    }

    private static <T> void indented(Writer out, Fields<T> fields, T subject) {
        try (JsonGenerator json = FACTORY.createGenerator(out)) {
            DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
            Separators separators = Separators.createDefaultInstance()
                    .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                    .withArrayEmptySeparator("");
            json.setPrettyPrinter(new DefaultPrettyPrinter(separators)
                    .withObjectIndenter(indenter)
                    .withArrayIndenter(indenter));
            new JsonReport(json).object(fields, subject);
            json.writeRaw('\n');
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }

    private static <T> byte[] compact(int maxBytes, Fields<T> fields, T subject) {
        LimitedBytes bytes = new LimitedBytes(maxBytes);
        try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
            new JsonReport(json).object(fields, subject);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }

    private void result(ScanResult result) throws IOException {
        if (result instanceof ScanResult.Completed scan) {
            summary(scan);
            array("nodes", scan.report().nodes().all(), JsonReport::node);
            array("pendingPods", scan.report().pendingPods().all(), JsonReport::pod);
        } else if (result instanceof ScanResult.Yielded yielded) {
            json.writeStringField("yielded", yielded.message());
            for (String list : List.of("scaleUp", "launches", "scaleDown", "nodes", "pendingPods")) {
                json.writeArrayFieldStart(list);
                json.writeEndArray();
            }
        }
    }

    private void summary(ScanResult.Completed scan) throws IOException {
        Report report = scan.report();
        json.writeStringField("mode", spelling(scan.mode()));
        json.writeStringField("now", report.now().toString());
        json.writeObjectFieldStart("summary");
        counts("nodes", NodeDecision.Verdict.values(), report.nodes()::with);
        counts("pendingPods", PodDecision.Verdict.values(), report.pendingPods()::with);
        json.writeEndObject();
        array("scaleUp", report.changes().scaleUp(), JsonReport::growth);
        array("launches", report.changes().launches(), JsonReport::launch);
        array("scaleDown", report.nodes().with(NodeDecision.Verdict.REMOVE), JsonReport::removal);
        array("replacements", report.changes().replacements(), JsonReport::replacement);
        array("rolls", report.rolls(), JsonReport::roll);
        array("actions", report.actions(), JsonReport::action);
        array("notices", report.notices(), JsonReport::reason);
        array("nodeGroups", report.groups(), JsonReport::group);
    }

    private <V extends Enum<V>> void counts(String name, V[] verdicts, Function<V, List<?>> withVerdict)
            throws IOException {
        json.writeObjectFieldStart(name);
        for (V verdict : verdicts) {
            json.writeNumberField(spelling(verdict), withVerdict.apply(verdict).size());
        }
        json.writeEndObject();
    }

    private void growth(Changes.SizeChange resize) throws IOException {
        json.writeStringField("nodeGroup", resize.group());
        json.writeNumberField("from", resize.from());
        json.writeNumberField("to", resize.to());
        json.writeStringField("message", resize.why());
    }

    private void launch(Changes.PoolLaunch launch) throws IOException {
        json.writeStringField("nodePool", launch.pool());
        json.writeStringField("instanceType", launch.offering().instanceType());
        json.writeStringField("zone", launch.offering().zone());
        json.writeStringField("capacityType", launch.offering().capacityType());
        json.writeNumberField("count", launch.count());
        json.writeObjectField("hourlyPrice", launch.hourlyPrice());
    }

    private void removal(NodeReport decision) throws IOException {
        json.writeStringField("node", decision.name());
        json.writeStringField("nodeGroup", decision.group());
    }

    private void replacement(Changes.NodeReplacement replacement) throws IOException {
        json.writeStringField("reason", spelling(replacement.reason().ofReplacement()));
        json.writeStringField("cause", spelling(replacement.reason()));
        json.writeArrayFieldStart("remove");
        for (String node : replacement.remove()) {
            json.writeString(node);
        }
        json.writeEndArray();
        json.writeObjectFieldStart("add");
        for (Map.Entry<String, Integer> group : replacement.add().entrySet()) {
            json.writeNumberField(group.getKey(), group.getValue());
        }
        json.writeEndObject();
        array("launches", replacement.launches(), JsonReport::launch);
        json.writeNumberField("hourlySaving", replacement.hourlySaving());
        array("reasons", replacement.waits(), JsonReport::reason);
    }

    private void roll(RollStatus roll) throws IOException {
        json.writeStringField("nodeGroup", roll.group());
        json.writeNumberField("due", roll.due());
        json.writeNumberField("drifted", roll.drifted());
        json.writeNumberField("expired", roll.expired());
        json.writeNumberField("faulty", roll.faulty());
        json.writeNumberField("interrupted", roll.interrupted());
        json.writeNumberField("inProgress", roll.inProgress());
        json.writeNumberField("replaced", roll.replaced());
        array("reasons", roll.holds(), JsonReport::reason);
    }

    private void action(Action action) throws IOException {
        json.writeStringField("kind", spelling(action.kind()));
        json.writeStringField("nodeGroup", action.group());
        json.writeStringField("object", action.subject());
        json.writeNumberField("count", action.count());
        json.writeStringField("message", action.message());
    }

    private void group(GroupReport report) throws IOException {
        GroupStatus group = report.status();
        json.writeStringField("name", group.name());
        json.writeBooleanField("isNodePool", group.pool() != null);
        json.writeNumberField("min", group.min());
        json.writeNumberField("max", group.max());
        json.writeNumberField("targetSize", group.target());
        json.writeNumberField("ready", group.ready());
        json.writeNumberField("unready", group.unready());
        json.writeNumberField("starting", group.starting());
        json.writeNumberField("onOrder", group.onOrder());
        json.writeNumberField("failures", group.failures());
        json.writeObjectField("hourlyPrice", group.hourlyPrice());
        array("reasons", group.reasons(), JsonReport::reason);
    }

    private void node(NodeReport decision) throws IOException {
        json.writeStringField("name", decision.name());
        json.writeStringField("nodeGroup", decision.group());
        json.writeStringField("verdict", spelling(decision.verdict()));
        json.writeStringField("dueAt", Objects.toString(decision.dueAt(), null));
        json.writeObjectFieldStart("utilization");
        json.writeStringField("resource", decision.utilization().resource());
        json.writeNumberField("share", Math.round(decision.utilization().share() * 1e4) / 1e4);
        json.writeNumberField("threshold", decision.utilization().threshold());
        json.writeEndObject();
        array("reasons", decision.reasons(), JsonReport::reason);
    }

    private void pod(PodDecision decision) throws IOException {
        json.writeStringField("pod", decision.pod().key());
        json.writeStringField("verdict", spelling(decision.verdict()));
        json.writeStringField("nodeGroup", decision.group());
        json.writeStringField("node", decision.node());
        array("reasons", decision.reasons(), JsonReport::reason);
    }

    private void reason(Reason reason) throws IOException {
        json.writeStringField("code", reason.code().code());
        json.writeStringField("object", reason.object());
        json.writeStringField("message", reason.message());
        json.writeStringField("fix", reason.fix());
    }

    private void checks(List<Check> checks) throws IOException {
        json.writeBooleanField("passed", checks.stream().allMatch(Check::passed));
        array("checks", checks, JsonReport::check);
    }

    private void check(Check check) throws IOException {
        json.writeStringField("name", check.name());
        json.writeBooleanField("passed", check.passed());
        json.writeStringField("detail", check.detail());
        json.writeStringField("remedy", check.remedy());
    }

    private <T> void array(String name, List<T> items, Fields<T> fields) throws IOException {
        json.writeArrayFieldStart(name);
        for (T item : items) {
            object(fields, item);
        }
        json.writeEndArray();
    }

    private <T> void object(Fields<T> fields, T subject) throws IOException {
        json.writeStartObject();
        fields.write(this, subject);
        json.writeEndObject();
    }
}
