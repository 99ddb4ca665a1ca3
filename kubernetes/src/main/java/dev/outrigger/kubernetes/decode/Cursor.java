package dev.outrigger.kubernetes.decode;

import com.fasterxml.jackson.core.JsonToken;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Resources;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Points at one value of a document. Whatever the caller does not ask for is skipped, and null reads as absent.
 *
 * <p>A value of the wrong type also reads as absent, and is noted as a problem: an object's kind may come last, and
 * only then is it known whether the object is one that matters.
 */
public final class Cursor {
    static final int MAX_VALUES_IN_OBJECT = 200_000;

    private final Tokens tokens;
    private final Interner interner;
    private final Iterable<String> fields = FieldNames::new;
    private Excerpt excerpt = Excerpt.NONE;
    private @Nullable JsonToken unread;
    private String field = "";
    private @Nullable String problem;
    private int problemLine;
    private int values;

    public Cursor(Tokens tokens, Interner interner) {
        this.tokens = tokens;
        this.interner = interner;
    }

    /** Moves to the next document that is not empty. */
    public boolean nextDocument() {
        skip();
        do {
            unread = tokens.next();
        } while (unread == JsonToken.VALUE_NULL);
        return unread != null;
    }

    /** The keys of this mapping, with the cursor on each one's value in turn. The loop must run to its end. */
    public Iterable<String> fields() {
        return enter(JsonToken.START_OBJECT, "a mapping") ? fields : List.of();
    }

    void forEach(Runnable element) {
        if (enter(JsonToken.START_ARRAY, "a list")) {
            while ((unread = tokens.next()) != JsonToken.END_ARRAY) {
                count();
                excerpt.key(null);
                element.run();
                skip();
            }
            unread = null;
            excerpt.token(JsonToken.END_ARRAY, "");
        }
    }

    /** The elements for which {@code reader} gives a value. */
    <T> List<T> list(Function<Cursor, @Nullable T> reader) {
        List<T> elements = new ArrayList<>();
        forEach(() -> {
            T element = reader.apply(this);
            if (element != null) {
                elements.add(element);
            }
        });
        return List.copyOf(elements);
    }

    /** Applies {@code reader} to the value of one key of this mapping. */
    <T> T at(String key, Function<Cursor, T> reader, T absent) {
        return Objects.requireNonNullElse(at(key, reader), absent);
    }

    <T> @Nullable T at(String key, Function<Cursor, T> reader) {
        T found = null;
        for (String name : fields()) {
            if (name.equals(key) && !isNull()) {
                found = reader.apply(this);
            }
        }
        return found;
    }

    /** The scalar's text, or an empty string if it is absent. */
    public String text() {
        JsonToken token = unread;
        if (token == null || token == JsonToken.VALUE_NULL || token.isStructStart()) {
            reject("text");
            return "";
        }
        String text = tokens.text();
        excerpt.token(token, text);
        unread = null;
        return text;
    }

    /** The scalar's text, interned because many objects repeat it. */
    String word() {
        return interner.of(text());
    }

    @Nullable
    String wordOrNull() {
        String word = word();
        return word.isEmpty() ? null : word;
    }

    List<String> words() {
        return interner.of(list(Cursor::word));
    }

    /** The scalar's text, without consuming it or copying it into the excerpt. */
    String peek() {
        return unread == null || unread == JsonToken.VALUE_NULL || unread.isStructStart() ? "" : tokens.text();
    }

    long number(long absent) {
        String text = text();
        try {
            return text.isEmpty()
                    ? absent
                    : Long.parseLong(text.endsWith(".0") ? text.substring(0, text.length() - 2) : text);
        } catch (NumberFormatException notANumber) {
            note(field + " must be a whole number");
            return absent;
        }
    }

    int integer(int absent) {
        return (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, number(absent)));
    }

    boolean flag() {
        return switch (text().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off", "" -> false;
            default -> {
                note(field + " must be true or false");
                yield false;
            }
        };
    }

    @Nullable
    Instant time() {
        if (unread == JsonToken.VALUE_EMBEDDED_OBJECT) {
            unread = null;
            return tokens.instant();
        }
        String text = text();
        try {
            return text.isEmpty() ? null : Timestamps.parse(text);
        } catch (DateTimeException | NumberFormatException notATime) {
            note(field + " must be a time such as 2026-06-01T12:00:00Z");
            return null;
        }
    }

    Labels labels() {
        Map<String, String> entries = new HashMap<>();
        for (String key : fields()) {
            entries.put(interner.of(key), word());
        }
        return interner.of(Labels.of(entries));
    }

    Resources resources() {
        Map<String, String> spelled = new HashMap<>(4);
        for (String name : fields()) {
            spelled.put(name, text());
        }
        return parse(spelled);
    }

    long bytes() {
        return isNull() ? 0 : parse(Map.of("storage", text())).get("storage");
    }

    /** Whether there is a mapping here. Its content is not read. */
    boolean present() {
        boolean present = !isNull();
        fields().forEach(unused -> {});
        return present;
    }

    /** Whether there is a mapping here, or a list that is not empty. What it holds is not read. */
    boolean hasContent() {
        if (!isList()) {
            return present();
        }
        List<Boolean> elements = list(element ->
                element.isMapping() ? element.present() : element.text().isEmpty());
        return !elements.isEmpty();
    }

    boolean isNull() {
        return unread == JsonToken.VALUE_NULL;
    }

    public boolean isList() {
        return unread == JsonToken.START_ARRAY;
    }

    boolean isMapping() {
        return unread == JsonToken.START_OBJECT;
    }

    <T> T intern(T value) {
        return interner.of(value);
    }

    public int line() {
        return tokens.line();
    }

    void beginObject(Excerpt copy) {
        excerpt = copy;
        problem = null;
        values = 0;
    }

    /** The first problem since the object began. */
    @Nullable
    MalformedException problem(String object) {
        return problem == null ? null : new MalformedException(problemLine, object + ": " + problem);
    }

    boolean hasProblem() {
        return problem != null;
    }

    private Resources parse(Map<String, String> spelled) {
        try {
            return interner.resources(spelled);
        } catch (BadInputException notAQuantity) {
            note(String.valueOf(notAQuantity.getMessage()));
            return Resources.NONE;
        }
    }

    private boolean enter(JsonToken start, String expected) {
        if (unread != start) {
            reject(expected);
            return false;
        }
        excerpt.token(start, "");
        unread = null;
        return true;
    }

    private void reject(String expected) {
        if (!isNull()) {
            note(field + " must be " + expected);
        }
        skip();
    }

    private void note(String cause) {
        if (problem == null) {
            problem = cause;
            problemLine = line();
        }
    }

    private void skip() {
        if (unread != null && unread.isStructStart()) {
            tokens.skipChildren();
        }
        unread = null;
    }

    private void count() {
        if (++values > MAX_VALUES_IN_OBJECT) {
            throw new MalformedException(line(), "one object is past the limit of " + MAX_VALUES_IN_OBJECT + " values");
        }
    }

    private final class FieldNames implements Iterator<String> {
        @Override
        public boolean hasNext() {
            skip();
            if (tokens.next() != JsonToken.FIELD_NAME) {
                excerpt.token(JsonToken.END_OBJECT, "");
                return false;
            }
            count();
            field = tokens.text();
            excerpt.key(field);
            unread = tokens.next();
            return true;
        }

        @Override
        public String next() {
            return field;
        }
    }
}
