package dev.outrigger.runtime.function;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.model.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;

/** What a manual invocation asks for. An ambiguous payload is rejected, because the default is a real scan. */
public sealed interface Payload {
    /** A scan in the function's own mode. */
    record RealScan() implements Payload {}

    /**
     * A scan that changes nothing.
     *
     * @param trial configuration text that overrides the function's own, or empty
     * @param unpaused whether to decide as if nothing were paused
     * @param saveInputs whether to reply with the decision's inputs in place of its report
     */
    record DryRun(String trial, boolean unpaused, boolean saveInputs) implements Payload {
        public DryRun(String trial) {
            this(trial, false, false);
        }
    }

    record Diagnosis() implements Payload {}

    /** Parses the payload, so that an entry point can remove its own keys. A missing payload is an empty object. */
    static ObjectNode read(InputStream body) {
        try {
            JsonNode tree = Json.MAPPER.readTree(body);
            if (tree.isMissingNode() || tree.isNull()) {
                return Json.MAPPER.createObjectNode();
            }
            if (tree instanceof ObjectNode object) {
                return object;
            }
            throw new BadInputException("the payload must be a JSON object, such as {\"dryRun\": true}");
        } catch (JsonProcessingException malformed) {
            throw new BadInputException("the payload is not valid JSON: " + malformed.getOriginalMessage(), malformed);
        } catch (IOException unreadable) {
            throw new BadInputException("the payload cannot be read: " + unreadable.getMessage(), unreadable);
        }
    }

    static Payload of(ObjectNode payload) {
        List<String> unknown = payload.propertyStream()
                .map(Map.Entry::getKey)
                .filter(key -> !List.of("dryRun", "settings", "unpaused", "saveInputs", "doctor")
                        .contains(key))
                .toList();
        if (!unknown.isEmpty()) {
            throw new BadInputException("the payload has the unknown key " + String.join(", ", unknown)
                    + ", so nothing was run; the keys are dryRun, settings, unpaused, saveInputs and doctor");
        }
        boolean dryRun = isSet(payload, "dryRun");
        JsonNode settings = payload.path("settings");
        if (!settings.isMissingNode() && !dryRun) {
            throw new BadInputException("the payload's settings can only be tried with \"dryRun\": true");
        }
        boolean unpaused = isSet(payload, "unpaused");
        boolean saveInputs = isSet(payload, "saveInputs");
        if ((unpaused || saveInputs) && !dryRun) {
            throw new BadInputException(
                    "the payload's " + (unpaused ? "unpaused" : "saveInputs") + " needs \"dryRun\": true");
        }
        if (isSet(payload, "doctor")) {
            if (dryRun) {
                throw new BadInputException("the payload asks for both dryRun and doctor; send one at a time");
            }
            return new Diagnosis();
        }
        return dryRun
                ? new DryRun(settings.isTextual() ? settings.asText() : settings.toString(), unpaused, saveInputs)
                : new RealScan();
    }

    private static boolean isSet(ObjectNode payload, String key) {
        String value = payload.has(key) ? payload.get(key).asText() : "false";
        if (!value.equals("true") && !value.equals("false")) {
            throw new BadInputException("the payload's " + key + " must be true or false");
        }
        return value.equals("true");
    }
}
