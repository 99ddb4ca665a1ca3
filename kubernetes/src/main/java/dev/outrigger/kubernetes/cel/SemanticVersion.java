package dev.outrigger.kubernetes.cel;

import dev.outrigger.engine.model.BadInputException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A version as semver.org defines it. Its build metadata is dropped, since it plays no part in comparisons. */
record SemanticVersion(long major, long minor, long patch, List<String> preRelease)
        implements Comparable<SemanticVersion> {
    private static final String NUMBER = "(0|[1-9][0-9]{0,17})";
    private static final Pattern SPELLING =
            Pattern.compile(NUMBER + "\\." + NUMBER + "\\." + NUMBER + "(?:-([0-9A-Za-z.-]+))?(?:\\+[0-9A-Za-z.-]+)?");

    static boolean isValid(String text) {
        return SPELLING.matcher(text).matches();
    }

    static SemanticVersion parse(String text) {
        Matcher parts = SPELLING.matcher(text);
        if (!parts.matches()) {
            throw new BadInputException("'" + text + "' is not a semantic version");
        }
        return new SemanticVersion(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Long.parseLong(parts.group(3)),
                parts.group(4) == null ? List.of() : List.of(parts.group(4).split("\\.", -1)));
    }

    @Override
    public int compareTo(SemanticVersion other) {
        int order = Comparator.comparingLong(SemanticVersion::major)
                .thenComparingLong(SemanticVersion::minor)
                .thenComparingLong(SemanticVersion::patch)
                .thenComparing(version -> version.preRelease().isEmpty())
                .compare(this, other);
        return order != 0
                ? order
                : Arrays.compare(
                        preRelease.toArray(String[]::new),
                        other.preRelease.toArray(String[]::new),
                        SemanticVersion::compareParts);
    }

    /** Numbers come before words. */
    private static int compareParts(String one, String other) {
        return Comparator.comparingInt((String part) -> part.matches("[0-9]+") ? part.length() : Integer.MAX_VALUE)
                .thenComparing(Comparator.naturalOrder())
                .compare(one, other);
    }
}
