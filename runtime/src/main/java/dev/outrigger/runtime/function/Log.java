package dev.outrigger.runtime.function;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Clock;
import java.util.Map;
import java.util.function.Consumer;

/** Where a function's structured log lines go. Values are strings, numbers and booleans. */
@FunctionalInterface
public interface Log {
    enum Level {
        INFO,
        WARN,
        ERROR
    }

    void write(Level level, String message, Map<String, Object> fields);

    /** One JSON object to a line. */
    static Log jsonLines(Consumer<String> out, Clock clock) {
        return (level, message, fields) -> {
            ObjectNode line = Json.MAPPER
                    .createObjectNode()
                    .put("timestamp", clock.instant().toString())
                    .put("level", level.name())
                    .put("message", message);
            fields.forEach((name, value) -> line.set(name, Json.MAPPER.valueToTree(value)));
            out.accept(line.toString());
        };
    }
}
