package dev.outrigger.engine.explain;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * One part of the prediction of a group's next node.
 *
 * @param values those that are possible, as text
 */
public record TemplateFact(Kind kind, String name, List<String> values, Source source, Certainty certainty) {
    private String describe() {
        return kind.description() + " " + name + (values.isEmpty() ? "" : " " + String.join(" or ", values));
    }

    /** One sentence for a whole node, with its parts grouped by their source and certainty. */
    public static String summarize(List<TemplateFact> facts) {
        Map<String, String> bySource = facts.stream()
                .collect(Collectors.groupingBy(
                        fact -> "from " + fact.source.description() + " (" + fact.certainty.description() + ")",
                        LinkedHashMap::new,
                        Collectors.mapping(TemplateFact::describe, Collectors.joining(", "))));
        return bySource.entrySet().stream()
                .map(entry -> entry.getKey() + ": " + entry.getValue())
                .collect(Collectors.joining("; "));
    }

    public enum Kind {
        RESOURCE,
        LABEL,
        TAINT,
        DAEMON_POD,
        LOCAL_STORAGE,
        DEVICE;

        public String description() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    public enum Source {
        PROVIDER("the provider"),
        NODES("the group's nodes"),
        MEMORY("earlier nodes"),
        CONFIGURATION("the configuration"),
        /** The DaemonSet's pod template. */
        DAEMON_SET("the DaemonSet"),
        /** A DaemonSet's pod, which admission has made larger than its template. */
        RUNNING_POD("its newest pod");

        private final String description;

        Source(String description) {
            this.description = description;
        }

        public String description() {
            return description;
        }
    }

    public enum Certainty {
        /** Every node that was looked at had it. */
        SEEN,
        /** The cloud chooses among the values. A pod is served if each would do, and gets a trial node if only some would. */
        VARIES,
        /** No node has shown it yet. */
        EXPECTED,
        /** The provider declares it, but the nodes lack it. Only a trial node is launched for it. */
        DOUBTED;

        public String description() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
