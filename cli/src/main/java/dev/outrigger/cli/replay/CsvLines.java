package dev.outrigger.cli.replay;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.outrigger.engine.model.BadInputException;
import java.io.CharConversionException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records of a CSV text, each with the line on which it starts. */
final class CsvLines {
    private static final CsvFactory FACTORY = new CsvFactory();

    /** As many as a spreadsheet can have. */
    private static final int MAX_COLUMNS = 16_384;

    /** The bytes are not Unicode. The parser decodes ahead, so the line is not known. */
    static final class NotText extends RuntimeException {
        private static final long serialVersionUID = 1L;

        NotText(IOException cause) {
            super(cause);
        }
    }

    private final byte[] bytes;
    private final char separator;
    private @Nullable CsvParser parser;
    private int line = 1;
    private int nextLine = 1;

    /** Takes UTF-8, or UTF-16 with a byte order mark. */
    CsvLines(byte[] bytes, char separator) {
        this.bytes = bytes;
        this.separator = separator;
    }

    /** The cells of the next record that is not blank. Empty at the end of the text. */
    List<String> next() {
        try {
            if (parser == null) {
                parser = FACTORY.createParser(bytes);
                parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
            }
            for (line = nextLine; parser.nextToken() == JsonToken.START_ARRAY; line = nextLine) {
                List<String> cells = cells(parser);
                if (!cells.stream().allMatch(String::isBlank)) {
                    return cells;
                }
            }
            return List.of();
        } catch (CharConversionException undecodable) {
            throw new NotText(undecodable);
        } catch (StreamConstraintsException tooLong) {
            throw new BadInputException("a cell is too long, or its quote is not closed", tooLong);
        } catch (IOException malformed) {
            throw new BadInputException("a quote is not closed, or text follows the closing quote", malformed);
        }
    }

    /** Where the record starts that {@link #next} last returned or refused. */
    int line() {
        return line;
    }

    private List<String> cells(CsvParser from) throws IOException {
        List<String> cells = new ArrayList<>();
        while (from.nextToken() == JsonToken.VALUE_STRING) {
            if (cells.size() == MAX_COLUMNS) {
                throw new BadInputException("the row has more than " + MAX_COLUMNS + " cells");
            }
            String cell = from.getText();
            cells.add(cell);
            if (cell.indexOf('\n') >= 0 || cell.indexOf('\r') >= 0) {
                nextLine += (int) (cell + " ").lines().count() - 1;
            }
        }
        nextLine++;
        return cells;
    }
}
