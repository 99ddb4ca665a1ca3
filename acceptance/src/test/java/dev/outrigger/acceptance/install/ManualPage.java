package dev.outrigger.acceptance.install;

import dev.outrigger.testbed.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown file of the manual. */
record ManualPage(Path file, String text) {
    private static final Pattern BLOCK = Pattern.compile("(?s)```(\\w*)\n(.*?)```");
    private static final Pattern LINK = Pattern.compile("]\\((?!https://)([^)]+)\\)");

    static List<ManualPage> all() throws IOException {
        try (Stream<Path> top = Files.list(Programs.projectRoot());
                Stream<Path> docs = Files.list(Programs.projectRoot().resolve("docs"))) {
            return Stream.concat(top, docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .map(ManualPage::read)
                    .toList();
        }
    }

    static ManualPage read(Path file) {
        try {
            return new ManualPage(file, Files.readString(file));
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }

    String name() {
        return file.getFileName().toString();
    }

    Stream<String> blocks(String language) {
        return BLOCK.matcher(text)
                .results()
                .filter(block -> block.group(1).equals(language))
                .map(block -> block.group(2).stripTrailing().stripIndent());
    }

    /** The lines of its shell examples, joined where they are continued, and without their comments. */
    Stream<String> commands() {
        return blocks("sh")
                .flatMap(block -> block.replace("\\\n", "").lines())
                .map(line -> line.replaceFirst(" +# .*", ""));
    }

    /** The links within the project. */
    Stream<String> links() {
        return LINK.matcher(prose()).results().map(link -> link.group(1));
    }

    /** The headings, as GitHub turns them into anchors. */
    Stream<String> anchors() {
        return prose().lines()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'));
    }

    private String prose() {
        return BLOCK.matcher(text).replaceAll("");
    }
}
