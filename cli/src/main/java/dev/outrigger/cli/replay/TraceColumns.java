package dev.outrigger.cli.replay;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.simulator.replay.Trace.Kind;
import dev.outrigger.simulator.replay.Trace.Row;
import dev.outrigger.simulator.replay.Trace.Size;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The header of a trace, which turns the cells of each later line into a row. */
final class TraceColumns {
    static final String HEADER = "workload,kind,start_s,end_s,cpu_m,memory_mib,gpu";

    private static final List<String> REQUIRED = List.of(HEADER.split(","));
    private static final Duration MAX_LENGTH = Duration.ofDays(31);
    private static final int MAX_REQUEST = 100_000_000;
    private static final int MAX_QUOTED = 40;
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d++([.,]\\d*+)?|[.,]\\d++)([eE][+-]?\\d{1,3})?");

    /** One thousand or one, depending on the spreadsheet's language. */
    private static final Pattern GROUPED = Pattern.compile("[+-]?[1-9]\\d{0,2}[.,]\\d{3}");

    private final List<String> names;

    /** A spreadsheet separates cells by something other than commas where its numbers have decimal commas. */
    private final boolean decimalCommas;

    TraceColumns(List<String> header, char separator) {
        names = normalized(header);
        decimalCommas = separator != ',';
        List<String> missing = missing(header);
        if (!missing.isEmpty()) {
            throw new BadInputException("the header has no column " + String.join(", ", missing)
                    + ". A trace starts with a line such as " + HEADER);
        }
        for (String column : REQUIRED) {
            if (names.indexOf(column) != names.lastIndexOf(column)) {
                throw new BadInputException("the header has the column " + column + " twice");
            }
        }
    }

    static List<String> missing(List<String> header) {
        List<String> names = normalized(header);
        return REQUIRED.stream().filter(column -> !names.contains(column)).toList();
    }

    Row row(List<String> cells) {
        if (cells.stream().skip(names.size()).anyMatch(cell -> !cell.isBlank())) {
            throw new BadInputException("the row has " + cells.size() + " cells, and the header " + names.size());
        }
        String workload = filled(cells, "workload");
        Kind kind = kind(filled(cells, "kind"));
        double start = time(cells, "start_s");
        double end = time(cells, "end_s");
        if (end < start) {
            throw wrong(cells, "end_s", "is before start_s " + quoted(cell(cells, "start_s")));
        }
        double cpu = request(cells, "cpu_m");
        double memory = request(cells, "memory_mib");
        double gpus = cell(cells, "gpu").isEmpty() ? 0 : request(cells, "gpu");
        if (gpus != Math.rint(gpus)) {
            throw wrong(cells, "gpu", "is not a whole number");
        }
        return new Row(
                workload,
                kind,
                (long) start,
                (long) Math.ceil(end),
                new Size((long) Math.ceil(cpu), (long) Math.ceil(memory * (1 << 20)), (long) gpus));
    }

    private static Kind kind(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "service" -> Kind.SERVICE;
            case "job" -> Kind.JOB;
            case "daemon" -> Kind.DAEMON;
            default -> throw new BadInputException("kind " + quoted(text) + " is not service, job or daemon");
        };
    }

    private double time(List<String> cells, String column) {
        double seconds = number(cells, column);
        if (seconds > (double) MAX_LENGTH.toSeconds()) {
            throw wrong(
                    cells,
                    column,
                    "is past the limit of " + MAX_LENGTH.toDays() + " days. Times are seconds from the trace's start");
        }
        return seconds;
    }

    private double request(List<String> cells, String column) {
        double amount = number(cells, column);
        if (amount > MAX_REQUEST) {
            throw wrong(cells, column, String.format(Locale.ROOT, "is past the limit of %,d", MAX_REQUEST));
        }
        return amount;
    }

    private double number(List<String> cells, String column) {
        String text = filled(cells, column);
        boolean hasComma = text.indexOf(',') >= 0;
        if ((hasComma || decimalCommas) && GROUPED.matcher(text).matches()) {
            throw wrong(cells, column, "could have a decimal mark or a thousands separator. Write it with neither");
        }
        if ((hasComma && !decimalCommas) || !NUMBER.matcher(text).matches()) {
            throw wrong(cells, column, "is not a plain number, such as 1500");
        }
        double value = Double.parseDouble(text.replace(',', '.'));
        if (value < 0) {
            throw wrong(cells, column, "is negative");
        }
        return value;
    }

    private String filled(List<String> cells, String column) {
        String text = cell(cells, column);
        if (text.isEmpty()) {
            throw new BadInputException(column + " is empty");
        }
        return text;
    }

    private String cell(List<String> cells, String column) {
        int index = names.indexOf(column);
        if (index >= cells.size()) {
            throw new BadInputException("the row ends before the column " + column);
        }
        return trimmed(cells.get(index));
    }

    private BadInputException wrong(List<String> cells, String column, String cause) {
        return new BadInputException(column + " " + quoted(cell(cells, column)) + " " + cause);
    }

    private static String quoted(String text) {
        return "'" + (text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text) + "'";
    }

    private static List<String> normalized(List<String> header) {
        return header.stream()
                .map(name -> trimmed(name).toLowerCase(Locale.ROOT))
                .toList();
    }

    /** Text that was pasted from a page often has no-break spaces. */
    private static String trimmed(String text) {
        return text.replace('\u00a0', ' ').strip();
    }
}
