package dev.outrigger.runtime.history;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.outrigger.engine.history.Entry;
import dev.outrigger.engine.history.HistoryItem;
import dev.outrigger.engine.history.Sample;
import dev.outrigger.engine.history.Series;
import dev.outrigger.runtime.StateMapper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A page of the history: gzipped lines of JSON, each an {@link Entry} or a {@link Sample}. A line stands alone, so damage to one costs no other.
 *
 * <pre>
 * {"entry":{"time":"2026-06-01T03:00:10Z","kind":"grew",...}}
 * {"sample":{"full":false,"time":"2026-06-01T03:00:10Z","validFor":"PT5M","set":[["COST","general","",2.88]],"unset":[["PENDING","",""]]}}
 * </pre>
 */
final class PageFormat {
    /** A larger sample is written as several lines with one time, so that no line outgrows a page. */
    private static final int SERIES_IN_A_LINE = 400;

    private static final int MOST_BYTES_UNPACKED = 4 << 20;
    private static final String SAMPLE = "{\"sample\":";
    private static final String FULL_SAMPLE = SAMPLE + "{\"full\":true";

    /** A later release may add fields. */
    private static final ObjectMapper MAPPER = StateMapper.create()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    /** {@code damaged} counts the lines that could not be read, or one for a page that could not be unpacked. */
    record Page(List<String> lines, List<HistoryItem> items, int damaged) {}

    private record Line(@Nullable Entry entry, @Nullable StoredSample sample) {}

    private record StoredSample(boolean full, Instant time, Duration validFor, List<Value> set, List<Name> unset) {}

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    private record Value(Series.Kind kind, String name, String detail, double value) {}

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    private record Name(Series.Kind kind, String name, String detail) {}

    private PageFormat() {}

    static boolean isSample(String line) {
        return line.startsWith(SAMPLE);
    }

    static boolean isFullSample(String line) {
        return line.startsWith(FULL_SAMPLE);
    }

    /** Parts that give the same values when they are applied in order. There is at least one. */
    static List<Sample> split(Sample sample) {
        List<Map.Entry<Series, Double>> set = List.copyOf(sample.set().entrySet());
        List<Sample> parts = new ArrayList<>();
        for (int from = 0;
                from == 0 || from < Math.max(set.size(), sample.unset().size());
                from += SERIES_IN_A_LINE) {
            Map<Series, Double> values = new LinkedHashMap<>();
            slice(set, from).forEach(value -> values.put(value.getKey(), value.getValue()));
            parts.add(new Sample(
                    sample.time(), sample.validFor(), sample.full() && from == 0, values, slice(sample.unset(), from)));
        }
        return parts;
    }

    private static <T> List<T> slice(List<T> all, int from) {
        return all.subList(Math.min(from, all.size()), Math.min(from + SERIES_IN_A_LINE, all.size()));
    }

    static String line(HistoryItem item) {
        try {
            return MAPPER.writeValueAsString(
                    item instanceof Sample sample ? new Line(null, stored(sample)) : new Line((Entry) item, null));
        } catch (JsonProcessingException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    static byte[] pack(List<String> lines) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (Writer text = new OutputStreamWriter(new GZIPOutputStream(bytes), StandardCharsets.UTF_8)) {
            for (String line : lines) {
                text.append(line).append('\n');
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toByteArray();
    }

    /** Parses only the {@code wanted} lines. A page that fails its checksum is skipped whole, since any of its figures may be wrong. */
    static Page unpack(byte[] packed, Predicate<String> wanted) {
        List<String> lines;
        try (InputStream unpacked = new GZIPInputStream(new ByteArrayInputStream(packed))) {
            lines = new String(unpacked.readNBytes(MOST_BYTES_UNPACKED), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
        } catch (IOException damaged) {
            return new Page(List.of(), List.of(), 1);
        }
        List<Optional<HistoryItem>> parsed =
                lines.stream().filter(wanted).map(PageFormat::parse).toList();
        List<HistoryItem> items = parsed.stream().flatMap(Optional::stream).toList();
        return new Page(lines, items, parsed.size() - items.size());
    }

    private static Optional<HistoryItem> parse(String text) {
        try {
            return Optional.ofNullable(MAPPER.readValue(text, Line.class))
                    .map(line -> line.sample() == null ? line.entry() : sample(line.sample()));
        } catch (JsonProcessingException damaged) {
            return Optional.empty();
        }
    }

    private static StoredSample stored(Sample sample) {
        return new StoredSample(
                sample.full(),
                sample.time(),
                sample.validFor(),
                sample.set().entrySet().stream()
                        .map(value -> new Value(
                                value.getKey().kind(),
                                value.getKey().name(),
                                value.getKey().detail(),
                                value.getValue()))
                        .toList(),
                sample.unset().stream()
                        .map(series -> new Name(series.kind(), series.name(), series.detail()))
                        .toList());
    }

    private static Sample sample(StoredSample stored) {
        Map<Series, Double> set = new LinkedHashMap<>();
        stored.set().forEach(value -> set.put(new Series(value.kind(), value.name(), value.detail()), value.value()));
        return new Sample(
                stored.time(),
                stored.validFor(),
                stored.full(),
                set,
                stored.unset().stream()
                        .map(name -> new Series(name.kind(), name.name(), name.detail()))
                        .toList());
    }
}
