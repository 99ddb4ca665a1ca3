package dev.outrigger.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.cli.terminal.Screen;
import dev.outrigger.testbed.cluster.Json;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** One run of the command line in this JVM. */
record Run(int code, String out, String err) {
    static Run of(Object... arguments) {
        return fed("", arguments);
    }

    static Run fed(String stdin, Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Console console = new Console(
                new ByteArrayInputStream(stdin.getBytes(StandardCharsets.UTF_8)),
                new PrintWriter(out),
                new PrintWriter(err),
                false,
                Screen.USUAL_WIDTH,
                false);
        int code =
                Main.run(console, Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
        return new Run(code, out.toString(), err.toString());
    }

    /** Standard output, of a run that must have succeeded. */
    String output() {
        assertThat(code).as(err).isZero();
        return out;
    }

    /** The same on one line, so that a test does not depend on where prose and comments wrap. */
    String prose() {
        return output().replaceAll("(\\s|\n#)+", " ").replace(" # ", " ");
    }

    JsonNode json() {
        return Json.parse(output());
    }
}
