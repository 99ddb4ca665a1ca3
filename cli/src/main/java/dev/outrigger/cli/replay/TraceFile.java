package dev.outrigger.cli.replay;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.simulator.replay.Trace;
import dev.outrigger.simulator.replay.Trace.Row;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Reads a trace from a CSV file, however a spreadsheet saved it. Mistakes throw {@link BadInputException}. */
public final class TraceFile {
    private static final int MAX_BYTES = 32 << 20;

    /** A title, or Excel's {@code sep=;}, may stand above the header. */
    private static final int MAX_HEADER_RECORD = 10;

    /** A record that could be the header. */
    private record Header(char separator, int record, int missingColumns) {}

    private final String name;

    private TraceFile(String name) {
        this.name = name;
    }

    public static Trace read(Path file) {
        TraceFile reader = new TraceFile(file.toString());
        return reader.parse(reader.bytes(file));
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

    private Trace parse(byte[] bytes) {
        Header header = Stream.of(',', ';', '\t')
                .flatMap(separator -> possibleHeaders(bytes, separator).stream())
                .min(Comparator.comparingInt(Header::missingColumns).thenComparingInt(Header::record))
                .orElse(new Header(',', 0, 0));
        CsvLines lines = new CsvLines(bytes, header.separator());
        List<Row> rows = new ArrayList<>();
        try {
            for (int record = 0; record < header.record(); record++) {
                lines.next();
            }
            List<String> names = lines.next();
            if (!names.isEmpty()) {
                TraceColumns columns = new TraceColumns(names, header.separator());
                Stream.generate(lines::next)
                        .takeWhile(cells -> !cells.isEmpty())
                        .limit(TraceLimits.MAX_ROWS + 1L)
                        .forEach(cells -> rows.add(columns.row(cells)));
            }
        } catch (CsvLines.NotText binary) {
            throw wrong("this is not text in UTF-8. Save the trace as \"CSV UTF-8\"");
        } catch (BadInputException mistake) {
            throw new BadInputException(name + ", line " + lines.line() + ": " + mistake.getMessage(), mistake);
        }
        return checked(rows);
    }

    private Trace checked(List<Row> rows) {
        TraceLimits.check(name, rows);
        if (rows.stream().noneMatch(row -> row.start() < row.end())) {
            throw wrong("the trace has no pods. It needs a header, " + TraceColumns.HEADER
                    + ", and a row that ends after it starts");
        }
        return new Trace(rows);
    }

    private static List<Header> possibleHeaders(byte[] bytes, char separator) {
        CsvLines lines = new CsvLines(bytes, separator);
        List<Header> headers = new ArrayList<>();
        try {
            while (headers.size() < MAX_HEADER_RECORD) {
                headers.add(new Header(
                        separator,
                        headers.size(),
                        TraceColumns.missing(lines.next()).size()));
            }
        } catch (BadInputException | CsvLines.NotText unreadable) {
            // The separator may be the wrong one. If it is right, reading the rows reports the mistake.
        }
        return headers;
    }

    private BadInputException wrong(String cause) {
        return new BadInputException(name + ": " + cause);
    }
}
