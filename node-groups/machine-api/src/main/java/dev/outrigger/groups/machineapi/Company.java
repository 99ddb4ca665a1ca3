package dev.outrigger.groups.machineapi;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Machines that a group had when one of them was marked, written on that one. If some have gone and it has not, the
 * controller does not obey the mark, and each further try would end another node undrained.
 *
 * @param newest when the youngest of them was created, in seconds, so that later ones cannot make up the number
 */
record Company(int machines, long newest) {
    static final String ANNOTATION = "outrigger.dev/marked-among";

    private static final Pattern FORMAT = Pattern.compile("machines=(\\d{1,9}) newest=(\\d{1,12})");

    static Company of(List<Machine> live) {
        return new Company(
                live.size(),
                live.stream()
                        .map(Machine::created)
                        .mapToLong(Instant::getEpochSecond)
                        .max()
                        .orElse(0));
    }

    static Optional<Company> parse(String text) {
        return Optional.of(FORMAT.matcher(text))
                .filter(Matcher::matches)
                .map(parts -> new Company(Integer.parseInt(parts.group(1)), Long.parseLong(parts.group(2))));
    }

    String text() {
        return "machines=" + machines + " newest=" + newest;
    }

    boolean hasLostOne(List<Machine> live) {
        return live.stream()
                        .filter(machine -> machine.created().getEpochSecond() <= newest)
                        .count()
                < machines;
    }
}
