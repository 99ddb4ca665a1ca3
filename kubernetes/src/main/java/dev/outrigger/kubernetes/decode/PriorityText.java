package dev.outrigger.kubernetes.decode;

import dev.outrigger.engine.model.ExpanderPriorities;
import java.io.StringReader;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The priority expander's YAML: lists of patterns under whole numbers. */
final class PriorityText {
    private PriorityText() {}

    static ExpanderPriorities parse(String namespace, String text) {
        Cursor in = new Cursor(new YamlTokens(new StringReader(text)), new Interner());
        Map<Integer, List<String>> patterns = new TreeMap<>();
        try {
            if (!in.nextDocument()) {
                return unreadable(namespace, "it has no priorities key, or an empty one");
            }
            for (String priority : in.fields()) {
                patterns.put(Integer.valueOf(priority), in.words());
            }
        } catch (MalformedException malformed) {
            return unreadable(namespace, String.valueOf(malformed.getMessage()));
        } catch (NumberFormatException notANumber) {
            return unreadable(namespace, "line " + in.line() + ": a priority must be a whole number");
        }
        return in.hasProblem()
                ? unreadable(namespace, "each priority must be a whole number with a list of patterns under it")
                : new ExpanderPriorities(namespace, Collections.unmodifiableMap(patterns), null);
    }

    private static ExpanderPriorities unreadable(String namespace, String problem) {
        return new ExpanderPriorities(namespace, Map.of(), problem);
    }
}
