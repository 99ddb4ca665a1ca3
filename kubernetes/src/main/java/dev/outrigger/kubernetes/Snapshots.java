package dev.outrigger.kubernetes;

import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.kubernetes.decode.Cursor;
import dev.outrigger.kubernetes.decode.Decoded;
import dev.outrigger.kubernetes.decode.Decoder;
import dev.outrigger.kubernetes.decode.Interner;
import dev.outrigger.kubernetes.decode.Kind;
import dev.outrigger.kubernetes.decode.MalformedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads what {@code kubectl get -o yaml|json} wrote. Errors are {@link BadInputException}s that name the file and line. */
public final class Snapshots {
    /** On a list that Outrigger wrote: the kinds that were looked for, so that an absent one is known to be empty. */
    static final String KINDS_READ = "outrigger.dev/kinds";

    private static final int MAX_OBJECTS = 600_000;
    private static final Set<Kind> OFTEN_EMPTY = EnumSet.of(
            Kind.NAMESPACE,
            Kind.LIMIT_RANGE,
            Kind.CSI_DRIVER,
            Kind.STORAGE_CAPACITY,
            Kind.VOLUME_ATTACHMENT,
            Kind.DEVICE_CLASS,
            Kind.RESOURCE_CLAIM_TEMPLATE,
            Kind.PROVISIONING_REQUEST,
            Kind.CONFIG_MAP,
            Kind.DEPLOYMENT,
            Kind.LEASE,
            Kind.OPENSHIFT_AUTOSCALER);

    /** The cluster, and warnings about skipped files and about kinds that the snapshot lacks. */
    public record Snapshot(Cluster cluster, List<String> notices) {}

    private final Interner interner = new Interner();
    private final Map<Decoded.Key, ClusterObject> objects = new LinkedHashMap<>();
    private final Set<Kind> present = EnumSet.noneOf(Kind.class);
    private final List<String> notices = new ArrayList<>();

    private Snapshots() {}

    /** Each source is a file, a directory of them, or {@code -} for {@code stdin}. Of two copies of an object, the later counts. */
    public static Snapshot read(List<String> sources, InputStream stdin) {
        Snapshots reader = new Snapshots();
        for (String source : sources) {
            if (source.equals("-")) {
                reader.readStream("standard input", stdin);
            } else if (Files.isDirectory(Path.of(source))) {
                reader.readDirectory(Path.of(source));
            } else {
                reader.readFile(Path.of(source));
            }
        }
        return reader.finish();
    }

    public static Snapshot read(Path source) {
        return read(List.of(source.toString()), InputStream.nullInputStream());
    }

    private void readDirectory(Path directory) {
        List<Path> files = filesOf(directory);
        List<Path> skipped = new ArrayList<>();
        for (Path file : files) {
            try {
                readFile(file);
            } catch (BadInputException refused) {
                if (!ForeignFiles.isForeign(file)) {
                    throw refused;
                }
                skipped.add(file);
            }
        }
        if (skipped.size() == files.size()) {
            throw new BadInputException(directory + " holds no Kubernetes object. " + captureAdvice());
        }
        if (!skipped.isEmpty()) {
            notices.add(ForeignFiles.notice(skipped));
        }
    }

    private static List<Path> filesOf(Path source) {
        try (Stream<Path> tree = Files.walk(source.resolve("."))) {
            List<Path> files = tree.map(Path::normalize)
                    .filter(file -> Files.isRegularFile(file)
                            && file.getFileName().toString().matches("(?i)[^.].*\\.(json|ya?ml)"))
                    .sorted()
                    .toList();
            if (files.isEmpty()) {
                throw new BadInputException(source + " holds no .json, .yaml or .yml file");
            }
            return files;
        } catch (IOException | UncheckedIOException failure) {
            throw new BadInputException(source + " cannot be read: " + failure.getMessage(), failure);
        }
    }

    private void readFile(Path file) {
        try (InputStream bytes = Files.newInputStream(file)) {
            readStream(file.toString(), bytes);
        } catch (IOException failure) {
            throw unreadable(file.toString(), failure);
        }
    }

    private void readStream(String name, InputStream bytes) {
        try {
            Cursor in = new Cursor(SnapshotText.tokens(bytes), interner);
            Decoder decoder = new Decoder(in, false, decoded -> add(decoded, in));
            if (!in.nextDocument()) {
                throw new BadInputException(name + " is empty. " + captureAdvice());
            }
            do {
                if (in.isList()) {
                    decoder.readBareList();
                } else {
                    noteKinds(decoder.read());
                }
            } while (in.nextDocument());
        } catch (MalformedException malformed) {
            throw new BadInputException(name + ", " + malformed.getMessage(), malformed);
        } catch (IOException failure) {
            throw unreadable(name, failure);
        } catch (UncheckedIOException failure) {
            throw unreadable(name, Objects.requireNonNull(failure.getCause()));
        }
    }

    private void add(Decoded decoded, Cursor in) {
        present.add(decoded.key().kind());
        if (decoded.object() == null) {
            objects.remove(decoded.key());
        } else {
            objects.put(decoded.key(), decoded.object());
        }
        if (objects.size() > MAX_OBJECTS) {
            throw new MalformedException(in.line(), "the snapshot is past the limit of " + MAX_OBJECTS + " objects");
        }
    }

    private void noteKinds(Decoder.Document document) {
        String named = document.kind().replaceFirst("List$", "") + ","
                + Objects.requireNonNullElse(document.annotations().get(KINDS_READ), "");
        Stream.of(named.split(","))
                .map(name -> Kind.of("", name))
                .filter(Objects::nonNull)
                .forEach(present::add);
    }

    private Snapshot finish() {
        Cluster cluster = Cluster.of(objects.values());
        RequiredKinds requiredKinds = new RequiredKinds();
        objects.values().forEach(requiredKinds::see);
        Set<Kind> missing = EnumSet.complementOf(EnumSet.copyOf(present));
        missing.removeIf(kind -> !requiredKinds.includes(kind) || OFTEN_EMPTY.contains(kind));
        if (!present.contains(Kind.NAMESPACE) && cluster.pods().stream().anyMatch(Snapshots::selectsNamespaces)) {
            missing.add(Kind.NAMESPACE);
        }
        if (!missing.isEmpty()) {
            String kinds = missing.stream().map(Kind::resource).collect(Collectors.joining(", "));
            notices.add("The snapshot has no " + kinds + ". If the cluster has some, the plan may be wrong. "
                    + captureAdvice()
                    + (requiredKinds.includes(Kind.RESOURCE_SLICE) ? ", with the kinds of resource.k8s.io added" : ""));
        }
        return new Snapshot(cluster, List.copyOf(notices));
    }

    private static boolean selectsNamespaces(Pod pod) {
        return Stream.concat(pod.shape().affinity().stream(), pod.shape().antiAffinity().stream())
                .anyMatch(term -> term.namespaceSelector() != null);
    }

    private static String captureAdvice() {
        return "To capture everything, run `outrigger snapshot`, or: kubectl get "
                + EnumSet.range(Kind.POD, Kind.STORAGE_CAPACITY).stream()
                        // kubectl fails on a kind that the cluster lacks, and few have those of gangs.
                        .filter(kind -> !EnumSet.range(Kind.PROVISIONING_REQUEST, Kind.POD_GROUP)
                                .contains(kind))
                        .map(Kind::resource)
                        .collect(Collectors.joining(","))
                + " --all-namespaces -o json";
    }

    private static BadInputException unreadable(String name, IOException failure) {
        String cause = failure instanceof NoSuchFileException
                ? "there is no such file"
                : failure instanceof AccessDeniedException
                        ? "permission denied"
                        : failure instanceof CharacterCodingException
                                ? "it is not UTF-8 text, nor UTF-16 with a byte-order mark; unpack it if it is compressed"
                                : failure.getMessage();
        return new BadInputException(name + " cannot be read: " + cause, failure);
    }
}
