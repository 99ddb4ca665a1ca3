package dev.outrigger.cli.replay;

import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import dev.outrigger.engine.model.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** The records of a CSV text, each with the line on which it starts. */
final class CsvLines {
    private static final CsvFactory FACTORY = new CsvFactory();

    /** As many as a spreadsheet can have. */
    private static final int MAX_COLUMNS = 16_384;

    private final CsvParser parser;
    private int line = 1;
    private int nextLine = 1;

    CsvLines(String text, char separator) {
        try {
            parser = FACTORY.createParser(text);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(separator));
    }

    /** The cells of the next record that is not blank. Empty at the end of the text. */
    List<String> next() {
        try {
            for (line = nextLine; parser.nextToken() == JsonToken.START_ARRAY; line = nextLine) {
                List<String> cells = cells();
                if (!cells.stream().allMatch(String::isBlank)) {
                    return cells;
                }
            }
            return List.of();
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

    private List<String> cells() throws IOException {
        List<String> cells = new ArrayList<>();
        while (parser.nextToken() == JsonToken.VALUE_STRING) {
            if (cells.size() == MAX_COLUMNS) {
                throw new BadInputException("the row has more than " + MAX_COLUMNS + " cells");
            }
            String cell = parser.getText();
            cells.add(cell);
            if (cell.indexOf('\n') >= 0 || cell.indexOf('\r') >= 0) {
                nextLine += (int) (cell + " ").lines().count() - 1;
            }
        }
        nextLine++;
        return cells;
    }
}
