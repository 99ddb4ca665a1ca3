package dev.outrigger.cli.replay;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.simulator.replay.Trace;
import dev.outrigger.simulator.replay.Trace.Row;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a trace from a CSV file, however a spreadsheet saved it. Mistakes throw {@link BadInputException}. */
public final class TraceFile {
    private static final int MAX_BYTES = 32 << 20;
    private static final int MAX_ROWS = 500_000;
    private static final int MAX_PODS_AT_ONCE = 20_000;

    /** Excel's hint at the separator, on a line before the header. */
    private static final Pattern SEPARATOR_HINT = Pattern.compile("\\A\"?sep=[,;\t]\"?(?=[\r\n])");

    private final String name;

    private TraceFile(String name) {
        this.name = name;
    }

    public static Trace read(Path file) {
        TraceFile reader = new TraceFile(file.toString());
        return reader.parse(reader.decode(reader.bytes(file)));
    }

    private byte[] bytes(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            // A pipe has no size, so the read is limited too.
            if (Files.size(file) <= MAX_BYTES) {
                byte[] bytes = in.readNBytes(MAX_BYTES + 1);
                if (bytes.length <= MAX_BYTES) {
                    return bytes;
                }
            }
            throw wrong("the trace is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
        } catch (NoSuchFileException missing) {
            throw wrong("no such file");
        } catch (AccessDeniedException denied) {
            throw wrong("permission denied");
        } catch (IOException failure) {
            throw wrong("cannot be read: " + failure.getMessage());
        }
    }

    private String decode(byte[] bytes) {
        String text;
        if (bytes.length >= 2 && ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] == -2 && bytes[1] == -1))) {
            text = new String(bytes, StandardCharsets.UTF_16);
        } else {
            try {
                text = StandardCharsets.UTF_8
                        .newDecoder()
                        .decode(ByteBuffer.wrap(bytes))
                        .toString();
            } catch (CharacterCodingException notUtf8) {
                // Excel on Windows saves in a one-byte encoding. Whichever it was, this keeps different names apart.
                text = new String(bytes, Charset.forName("windows-1252"));
            }
        }
        if (text.indexOf('\0') >= 0) {
            throw wrong("this is not a text file; save the trace as CSV in UTF-8");
        }
        return SEPARATOR_HINT
                .matcher(text.startsWith("\ufeff") ? text.substring(1) : text)
                .replaceFirst("");
    }

    private Trace parse(String text) {
        char separator = Stream.of(',', ';', '\t')
                .min(Comparator.comparingInt(candidate -> missingColumns(text, candidate)))
                .orElseThrow();
        CsvLines lines = new CsvLines(text, separator);
        List<Row> rows = new ArrayList<>();
        try {
            List<String> header = lines.next();
            if (!header.isEmpty()) {
                TraceColumns columns = new TraceColumns(header, separator);
                for (List<String> cells = lines.next(); !cells.isEmpty() && rows.size() <= MAX_ROWS; cells = lines.next()) {
                    rows.add(columns.row(cells));
                }
            }
        } catch (BadInputException mistake) {
            throw new BadInputException(name + ", line " + lines.line() + ": " + mistake.getMessage(), mistake);
        }
        return checked(rows);
    }

    private Trace checked(List<Row> rows) {
        if (rows.size() > MAX_ROWS) {
            throw wrong(String.format(Locale.ROOT, "the trace has more than the limit of %,d rows", MAX_ROWS));
        }
        if (rows.stream().noneMatch(row -> row.start() < row.end())) {
            throw wrong("the trace has no pods. It needs a header, " + TraceColumns.HEADER
                    + ", and a row that ends after it starts");
        }
        long[] starts = rows.stream().mapToLong(Row::start).sorted().toArray();
        long[] ends = rows.stream().mapToLong(Row::end).sorted().toArray();
        for (int index = MAX_PODS_AT_ONCE; index < starts.length; index++) {
            if (ends[index - MAX_PODS_AT_ONCE] > starts[index]) {
                throw wrong(String.format(
                        Locale.ROOT,
                        "at second %d the trace has more than the limit of %,d pods at once",
                        starts[index],
                        MAX_PODS_AT_ONCE));
            }
        }
        return new Trace(rows);
    }

    private static int missingColumns(String text, char separator) {
        try {
            return TraceColumns.missing(new CsvLines(text, separator).next()).size();
        } catch (BadInputException wrongSeparator) {
            return Integer.MAX_VALUE;
        }
    }

    private BadInputException wrong(String cause) {
        return new BadInputException(name + ": " + cause);
    }
}
