package dev.outrigger.kubernetes.decode;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import org.jspecify.annotations.Nullable;

/**
 * A copy of just those values of one object that the decoder read. It decodes to the same record by construction, and
 * cannot hold what no decision uses, such as environment values.
 */
final class Excerpt {
    /** Copies nothing. */
    static final Excerpt NONE = new Excerpt(null);

    private final @Nullable StringBuilder json;
    private @Nullable String key;

    private Excerpt(@Nullable StringBuilder json) {
        this.json = json;
    }

    static Excerpt start() {
        return new Excerpt(new StringBuilder());
    }

    /** The key of the next value, which is written only if that value is read. Null in a list. */
    void key(@Nullable String name) {
        if (json != null) {
            key = name;
        }
    }

    void token(JsonToken token, String text) {
        if (json == null) {
            return;
        }
        if (!token.isStructEnd()) {
            if (!json.isEmpty() && "{[".indexOf(json.charAt(json.length() - 1)) < 0) {
                json.append(',');
            }
            if (key != null) {
                json.append(quoted(key)).append(':');
            }
        }
        json.append(token == JsonToken.VALUE_STRING ? quoted(text) : token.isScalarValue() ? text : token.asString());
        key = null;
    }

    /** The object as JSON, with the type that items of a typed list lack. Empty if nothing was copied. */
    String as(String apiVersion, String kind) {
        return json == null
                ? ""
                : "{\"apiVersion\":" + quoted(apiVersion) + ",\"kind\":" + quoted(kind) + "," + json.substring(1);
    }

    private static String quoted(String text) {
        return '"' + String.valueOf(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }
}
