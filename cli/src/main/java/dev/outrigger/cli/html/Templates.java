package dev.outrigger.cli.html;

import com.samskivert.mustache.Escapers;
import com.samskivert.mustache.Mustache;
import dev.outrigger.cli.terminal.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** The pages' templates and style sheets. */
final class Templates {
    private Templates() {}

    /** Escapes every value that the template does not put in triple braces. */
    static void fill(String template, Object page, Writer out) {
        Mustache.compiler()
                .emptyStringIsFalse(true)
                .withLoader(name -> new StringReader(resource(name + ".mustache")))
                .withEscaper(text -> Escapers.HTML.escape(Text.visible(text)))
                .compile(resource(template))
                .execute(page, out);
    }

    static String resource(String name) {
        try (InputStream in = Objects.requireNonNull(Templates.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
