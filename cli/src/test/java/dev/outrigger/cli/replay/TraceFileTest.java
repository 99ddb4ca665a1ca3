package dev.outrigger.cli.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.simulator.replay.Trace;
import dev.outrigger.simulator.replay.Trace.Kind;
import dev.outrigger.simulator.replay.Trace.Row;
import dev.outrigger.simulator.replay.Trace.Size;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TraceFileTest {
    private static final String HEADER = "workload,kind,start_s,end_s,cpu_m,memory_mib,gpu\n";
    private static final String CLEAN = HEADER + "café,service,0,3600,1000,512,0\ntrain,job,60,120,250,0,2\n";

    @TempDir
    Path folder;

    static Stream<Arguments> savedForms() {
        return Stream.of(
                form("clean", CLEAN),
                form("a byte order mark and CRLF", "\ufeff" + CLEAN.replace("\n", "\r\n")),
                form("CR alone, and none at the end", CLEAN.strip().replace('\n', '\r')),
                form("every cell in quotes", CLEAN.replaceAll("[^,\n]+", "\"$0\"")),
                form("semicolons", CLEAN.replace(',', ';')),
                form("semicolons and decimal commas", CLEAN.replace(',', ';').replace("1000", "1000,0")),
                form("Excel's line that names the separator", "sep=;\n" + CLEAN.replace(',', ';')),
                form("a title and blank rows", "Pods in May,,,\n\n" + CLEAN + ",,,,,,\n \n\n"),
                form("empty columns at the end", CLEAN.replace("\n", ",,\n")),
                form("decimals and exponents", CLEAN.replace("1000", "1000.0").replace("3600", "3.60E+03")),
                form(
                        "spaces and capitals",
                        CLEAN.replace(",", " , ").replace("kind", "Kind").replace("job", "JOB")),
                form("an empty cell for no GPU", CLEAN.replace("512,0", "512,")),
                form("other columns, in another order", """
                        gpu,note,memory_mib,cpu_m,end_s,start_s,kind,workload
                        0,"two; ""long"",
                        lines",512,1000,3600,0,service,café
                        2,,0,250,120,60,job,train
                        """),
                arguments("Excel's Unicode text", ("\ufeff" + CLEAN.replace(',', '\t')).getBytes(UTF_16LE)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("savedForms")
    void readsAsTheCleanFile(String name, byte[] content) throws IOException {
        assertThat(read(content).rows())
                .as(name)
                .containsExactly(
                        new Row("café", Kind.SERVICE, 0, 3600, new Size(1000, 512 << 20, 0)),
                        new Row("train", Kind.JOB, 60, 120, new Size(250, 0, 2)));
    }

    @Test
    void roundsFractionsOutwards() throws IOException {
        assertThat(read((HEADER + "web,service,1.9,2.1,0.5,0.5,0").getBytes(UTF_8))
                        .rows())
                .containsExactly(new Row("web", Kind.SERVICE, 1, 3, new Size(1, 1 << 19, 0)));
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            web,cron,0,60,100,64,0            | kind 'cron' is not service, job or daemon
            ,job,0,60,100,64,0                | workload is empty
            web,job,0,,100,64,0               | end_s is empty
            web,job,90,60,100,64,0            | end_s '60' is before start_s '90'
            web,job,-5,60,100,64,0            | start_s '-5' is negative
            web,job,0,60,100m,64,0            | cpu_m '100m' is not a plain number
            web,job,0,60,NaN,64,0             | cpu_m 'NaN' is not a plain number
            web,job,0,60,"1,500",64,0         | cpu_m '1,500' could have a decimal mark or a thousands separator
            web,job,0,60,100,1e999,0          | memory_mib '1e999' is past the limit of 100,000,000
            web,job,0,60,100,64,0.5           | gpu '0.5' is not a whole number
            web,job,0,1780000000,100,64,0     | end_s '1780000000' is past the limit of 31 days
            web,job,0,60,100,64               | the row ends before the column gpu
            web,job,0,60,1,500,64,0           | the row has 8 cells, and the header 7
            web,job,0,60,100,64,"0            | a quote is not closed
            """)
    void namesAWrongRowWithItsLine(String row, String cause) {
        String before = HEADER + "\"two\r\nlines\",job,0,60,100,64,0\r\n\r\n";

        assertRefused((before + row + "\nlast,job,0,60,100,64,0\n").getBytes(UTF_8), "trace.csv, line 5: " + cause);
    }

    static Stream<Arguments> unusableFiles() {
        return Stream.of(
                form("the trace has no pods", ""),
                form("the trace has no pods", HEADER),
                form("line 1: the header has no column cpu_m, gpu", "workload,kind,start_s,end_s,cpu,memory_mib\n"),
                form("line 1: the header has no column workload, kind", CLEAN.substring(HEADER.length())),
                form("line 1: the header has the column kind twice", "kind," + HEADER),
                form("line 2: cpu_m '1.000' could have", CLEAN.replace(',', ';').replace("1000", "1.000")),
                arguments("not text in UTF-8", CLEAN.getBytes(ISO_8859_1)),
                form(
                        "at second 7 the trace has more than the limit of 20,000 pods",
                        HEADER + "a,job,7,9,1,1,0\n".repeat(20_001)),
                form("more than the limit of 500,000 rows", HEADER + "a,job,0,0,1,1,\n".repeat(500_001)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("unusableFiles")
    void refusesAFile(String cause, byte[] content) {
        assertRefused(content, cause);
    }

    @Test
    void refusesALargeFileUnread() throws IOException {
        Path file = folder.resolve("large.csv");
        try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
            sparse.setLength((32 << 20) + 1);
        }

        assertThatThrownBy(() -> TraceFile.read(file)).hasMessageContaining("larger than the limit of 32 MiB");
    }

    private void assertRefused(byte[] content, String cause) {
        assertThatThrownBy(() -> read(content))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(cause);
    }

    private Trace read(byte[] content) throws IOException {
        return TraceFile.read(Files.write(folder.resolve("trace.csv"), content));
    }

    private static Arguments form(String name, String text) {
        return arguments(name, text.getBytes(UTF_8));
    }
}
