package dev.outrigger.testbed.google;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** A zonal operation. It is under way when its change is answered, and shows how it ended only when it is read. */
final class FakeOperation {
    static final Map<String, Object> RUNNING = Map.of("status", "RUNNING");
    static final Map<String, Object> SUCCESS = Map.of("status", "DONE");

    private final String name;
    private final Map<String, Object> end;

    /** The effect runs only if the operation is to succeed, and may still find the request invalid. */
    FakeOperation(String name, BooleanSupplier effect, Map<String, Object> end) {
        this.name = name;
        this.end = end.equals(SUCCESS) && !effect.getAsBoolean() ? failure(400, "INVALID_USAGE") : end;
    }

    static Map<String, Object> failure(int status, String code) {
        return Map.of(
                "status",
                "DONE",
                "httpErrorStatusCode",
                status,
                "error",
                Map.of("errors", List.of(Map.of("code", code, "message", "It failed."))));
    }

    Map<String, Object> started() {
        return named(RUNNING);
    }

    Map<String, Object> look() {
        return named(end);
    }

    private Map<String, Object> named(Map<String, Object> state) {
        Map<String, Object> fields = new TreeMap<>(state);
        fields.put("name", name);
        return fields;
    }
}
