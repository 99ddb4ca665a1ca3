package dev.outrigger.kubernetes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonToken;
import dev.outrigger.kubernetes.decode.Kind;
import dev.outrigger.kubernetes.decode.MalformedException;
import dev.outrigger.kubernetes.decode.Tokens;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tells the files of a directory that hold something else than Kubernetes objects, as a support bundle's reports do,
 * from the broken files that were meant to hold some. Skipping one of those could make a busy node look empty.
 */
final class ForeignFiles {
    private static final Set<String> OBJECT_KEYS = Set.of("apiversion", "kind", "metadata", "spec", "items");
    private static final Pattern OBJECT_KEY = Pattern.compile("(?i)\\b(apiVersion|kind|metadata)[\"']?\\s*+:");
    private static final int SEARCHED_BYTES = 64 * 1024;
    private static final int MAX_NAMED_IN_FOLDER = 5;

    private enum Content {
        OBJECTS,
        OTHER_DATA,
        /** Nothing, plain text or broken syntax. */
        NO_DATA
    }

    private ForeignFiles() {}

    /** For a file that did not decode. One that cannot be opened may hold anything, and is not foreign. */
    static boolean isForeign(Path file) {
        try {
            return switch (contentOf(file)) {
                case OBJECTS -> !isNamedAfterResource(file) && isListOfOtherItems(file);
                case OTHER_DATA -> true;
                case NO_DATA -> !isNamedAfterResource(file) && !mentionsObjectKey(file);
            };
        } catch (IOException | UncheckedIOException unreadable) {
            return false;
        }
    }

    /** Names the files, or their folder where it has many: a bundle has some kinds of report for each namespace. */
    static String notice(List<Path> skipped) {
        Map<Path, List<Path>> folders = skipped.stream()
                .collect(Collectors.groupingBy(ForeignFiles::folderOf, LinkedHashMap::new, Collectors.toList()));
        List<String> names = new ArrayList<>();
        folders.forEach((folder, files) -> {
            files.stream().limit(MAX_NAMED_IN_FOLDER).forEach(file -> names.add(file.toString()));
            if (files.size() > MAX_NAMED_IN_FOLDER) {
                names.add(files.size() - MAX_NAMED_IN_FOLDER + " more in " + folder);
            }
        });
        return "Skipped " + (skipped.size() == 1 ? "1 file that holds" : skipped.size() + " files that hold")
                + " no Kubernetes object: " + String.join(", ", names) + ".";
    }

    private static Content contentOf(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            Tokens tokens = SnapshotText.tokens(bytes);
            Content content = Content.NO_DATA;
            for (JsonToken start = tokens.next(); start != null; start = tokens.next()) {
                if (start == JsonToken.START_OBJECT ? isObject(keys(tokens)) : listsObjects(start, tokens)) {
                    return Content.OBJECTS;
                }
                // Go writes an empty list as null.
                if (start.isStructStart() || start == JsonToken.VALUE_NULL) {
                    content = Content.OTHER_DATA;
                }
            }
            return content;
        } catch (MalformedException | CharacterCodingException broken) {
            return Content.NO_DATA;
        } catch (UncheckedIOException failure) {
            if (failure.getCause() instanceof CharacterCodingException) {
                return Content.NO_DATA;
            }
            throw failure;
        }
    }

    /**
     * Whether the file is one list that has no Kubernetes type, and no item that looks like a pod, a node or the like. Go
     * clients write events so.
     */
    private static boolean isListOfOtherItems(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            Tokens tokens = SnapshotText.tokens(bytes);
            if (tokens.next() != JsonToken.START_OBJECT) {
                return false;
            }
            boolean hasItems = false;
            while (tokens.next() == JsonToken.FIELD_NAME) {
                String key = tokens.text().toLowerCase(Locale.ROOT);
                JsonToken value = Objects.requireNonNull(tokens.next());
                if (key.equals("items") && value == JsonToken.START_ARRAY) {
                    if (listsObjects(value, tokens)) {
                        return false;
                    }
                    hasItems = true;
                } else if (value.isStructStart()) {
                    tokens.skipChildren();
                } else if (key.equals("apiversion") || key.equals("kind")) {
                    return false;
                }
            }
            return hasItems && tokens.next() == null;
        } catch (MalformedException broken) {
            return false;
        }
    }

    /** One such key among others is not enough: a Chart.yaml has an apiVersion, and many a report has metadata. */
    private static boolean isObject(Set<String> keys) {
        long known = keys.stream().filter(OBJECT_KEYS::contains).count();
        return keys.contains("kind") || known > 1 || (known == 1 && keys.size() == 1);
    }

    private static boolean listsObjects(JsonToken start, Tokens tokens) {
        if (start != JsonToken.START_ARRAY) {
            return false;
        }
        for (JsonToken item = tokens.next(); item != JsonToken.END_ARRAY; item = tokens.next()) {
            if (item == JsonToken.START_ARRAY) {
                tokens.skipChildren();
            } else if (item == JsonToken.START_OBJECT) {
                // Discovery documents have a kind too, but no metadata.
                Set<String> keys = keys(tokens);
                if (keys.contains("metadata") && (isObject(keys) || keys.contains("status"))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static Set<String> keys(Tokens tokens) {
        Set<String> keys = new HashSet<>();
        while (tokens.next() == JsonToken.FIELD_NAME) {
            keys.add(tokens.text().toLowerCase(Locale.ROOT));
            if (Objects.requireNonNull(tokens.next()).isStructStart()) {
                tokens.skipChildren();
            }
        }
        return keys;
    }

    /** Such as {@code nodes.json} or {@code pod-disruption-budgets/shop.json}. */
    private static boolean isNamedAfterResource(Path file) {
        return Stream.of(file.getFileName(), folderOf(file).getFileName())
                .map(name -> String.valueOf(name).toLowerCase(Locale.ROOT).replaceAll("\\..*|[-_]", ""))
                .anyMatch(name -> Stream.of(Kind.values())
                        .anyMatch(kind -> kind.resource().equals(name)));
    }

    /** Drops zero bytes, so that the search works in UTF-16 as well. */
    private static boolean mentionsObjectKey(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            String start = new String(bytes.readNBytes(SEARCHED_BYTES), ISO_8859_1);
            return OBJECT_KEY.matcher(start.replace("\0", "")).find();
        }
    }

    private static Path folderOf(Path file) {
        return Objects.requireNonNullElse(file.getParent(), Path.of("."));
    }
}
