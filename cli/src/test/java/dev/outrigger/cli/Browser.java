package dev.outrigger.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Programs;
import dev.outrigger.testbed.cluster.Json;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Headless Chromium, with no network. */
final class Browser {
    private Browser() {}

    /** Opens the page, and returns the JSON that its script leaves, URL-encoded, in the body's {@code data-seen}. */
    static JsonNode open(String page, Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("page.html"), page);
        List<String> arguments = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + folder.resolve("profile"),
                "--dump-dom",
                file.toUri().toString()));
        if (System.getProperty("user.name").equals("root")) {
            arguments.add("--no-sandbox");
        }
        Path chromium = Programs.onPath("chromium", "chromium-browser", "google-chrome");
        try (ChildProcess browser = ChildProcess.start(ChildProcess.command(chromium, arguments))) {
            browser.awaitExit();
            Matcher record = Pattern.compile("data-seen=\"([^\"]*)\"").matcher(browser.output());
            assertThat(record.find()).as(browser.output()).isTrue();
            return Json.parse(URLDecoder.decode(record.group(1), StandardCharsets.UTF_8));
        }
    }

    /** Shows each page in a frame of each width, and returns for each frame its {@code overflow} in pixels, its {@code images} and its {@code text}. */
    static JsonNode inFrames(List<String> pages, List<Integer> widths, Path folder) throws IOException {
        String frames = pages.stream()
                .flatMap(page -> widths.stream()
                        .map(width -> "<iframe width=%d srcdoc=\"%s\"></iframe>"
                                .formatted(width, page.replace("&", "&amp;").replace("\"", "&quot;"))))
                .collect(Collectors.joining());
        return open(
                "<!DOCTYPE html><meta charset=utf-8><body>" + frames + "<script>"
                        + Files.readString(Path.of("src/test/resources/frames-driver.js")) + "</script></body>",
                folder);
    }
}
