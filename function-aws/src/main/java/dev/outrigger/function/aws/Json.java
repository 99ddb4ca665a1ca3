package dev.outrigger.function.aws;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.outrigger.engine.BadInputException;
import java.io.IOException;

/** Reads the small JSON objects that reach the function: events, ticks and parameters. */
final class Json {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private Json() {}

    static ObjectNode newObject() {
        return MAPPER.createObjectNode();
    }

    /** The name stands for the text in messages. */
    static ObjectNode object(String name, byte[] text) {
        try {
            if (MAPPER.readTree(text) instanceof ObjectNode object) {
                return object;
            }
            throw new BadInputException(name + " must be a JSON object");
        } catch (IOException malformed) {
            throw new BadInputException(name + " is not valid JSON, or repeats a key");
        }
    }
}
