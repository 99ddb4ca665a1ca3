package dev.outrigger.runtime;

import com.fasterxml.jackson.annotation.JsonIdentityInfo;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.ObjectIdGenerators;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.outrigger.engine.cloud.Catalog;
import dev.outrigger.engine.cloud.GroupListing;
import dev.outrigger.engine.cloud.PoolCatalog;
import dev.outrigger.engine.config.AwsPoolSpec;
import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.Options;
import dev.outrigger.engine.config.PoolSpec;
import dev.outrigger.engine.config.ProviderOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.model.BadInputException;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.ClusterObject;
import dev.outrigger.engine.model.Device;
import dev.outrigger.engine.model.DeviceClaim;
import dev.outrigger.engine.model.DeviceSelector;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.plan.Inputs;
import dev.outrigger.engine.scan.ScanResult;
import dev.outrigger.engine.state.Digest;
import dev.outrigger.engine.state.PoolRequest;
import dev.outrigger.engine.state.State;
import dev.outrigger.kubernetes.cel.CelSelector;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A scan's {@link Inputs} as a JSON file, from which its decision can be made again with no cluster and no cloud.
 *
 * <p>The file holds the engine's model, and that has no Secret, environment value, command line or foreign annotation. What could hold a secret all the
 * same is left out: a node pool's {@code aws} settings with their user data, the stored configuration, and the text of calls to the cloud.
 *
 * @param version the release that saved it
 * @param decision a digest of the report that it gave
 */
public record SavedInputs(Inputs inputs, String version, String decision) {

    /** Raise it with any change to the model's records. Unlike the state, an earlier format is not read: replay it with the release that saved it. */
    private static final int FORMAT = 1;

    private static final long MOST_BYTES = 1L << 30;

    private record Document(
            int outriggerInputs,
            String version,
            String decision,
            Instant now,
            Map<String, Object> settings,
            State state,
            GroupListing groups,
            List<String> gaps,
            String clusterVersion,
            List<ClusterObject> objects) {}

    private record StoredPool(
            PoolSpec spec, Catalog catalog, @Nullable String failure) {}

    /** Replicas share one object, and the engine's work, and so the reach of its searches, depends on that. */
    @JsonIdentityInfo(generator = ObjectIdGenerators.IntSequenceGenerator.class)
    private interface Shared {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
    private interface NamedByKind {}

    /** Leaves the stream open. */
    public static void write(ScanResult.Completed scan, OutputStream out) throws IOException {
        Inputs inputs = scan.inputs();
        mapper().writeValue(
                        out,
                        new Document(
                                FORMAT,
                                ownVersion(),
                                digestOf(scan),
                                inputs.now(),
                                withoutSecrets(inputs.settings()),
                                inputs.state().withLastGood(null),
                                inputs.groups(),
                                inputs.cluster().gaps(),
                                inputs.cluster().version(),
                                inputs.cluster().objects()));
    }

    /** The file's bytes, for a function's reply. */
    public static byte[] within(int maxBytes, ScanResult.Completed scan) {
        try {
            LimitedBytes bytes = new LimitedBytes(maxBytes);
            write(scan, bytes);
            return bytes.toByteArray();
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        } catch (LimitedBytes.TooLong tooLong) {
            throw new BadInputException(
                    "the inputs are past the reply's limit of " + maxBytes
                            + " bytes; run plan --save-inputs with the function's --config and --state",
                    tooLong);
        }
    }

    public static SavedInputs read(Path file) {
        try (JsonParser header = mapper().createParser(file.toFile())) {
            if (Files.size(file) > MOST_BYTES) {
                throw new BadInputException(file + ": is larger than the limit of 1 GiB");
            }
            checkFormat(header, file);
            Document saved = mapper().readValue(file.toFile(), Document.class);
            return new SavedInputs(
                    new Inputs(
                            new Cluster(saved.objects(), saved.gaps(), saved.clusterVersion()),
                            saved.groups(),
                            saved.state(),
                            Settings.parse(saved.settings()),
                            saved.now()),
                    saved.version(),
                    saved.decision());
        } catch (JsonProcessingException damaged) {
            throw new BadInputException(
                    file + ": is damaged, or holds no saved inputs: "
                            + damaged.getOriginalMessage().lines().findFirst().orElse(""),
                    damaged);
        } catch (IOException unreadable) {
            throw new BadInputException(file + ": cannot be read: " + unreadable.getMessage(), unreadable);
        }
    }

    /** Whether the scan came to the decision that was saved. */
    public boolean isReproducedBy(ScanResult.Completed scan) {
        return decision.equals(digestOf(scan));
    }

    /** The key may be anywhere, since a tool such as jq can sort the keys. */
    private static void checkFormat(JsonParser json, Path file) throws IOException {
        boolean isObject = json.nextToken() == JsonToken.START_OBJECT;
        for (String key = isObject ? json.nextFieldName() : null; key != null; key = json.nextFieldName()) {
            json.nextToken();
            if (key.equals("outriggerInputs")) {
                if (json.getValueAsInt() != FORMAT) {
                    throw new BadInputException(file + ": has format " + json.getText() + ", and this release reads "
                            + FORMAT + "; replay it with the release that saved it");
                }
                return;
            }
            json.skipChildren();
        }
        throw new BadInputException(
                file + ": holds no saved inputs; plan --save-inputs writes them, and a snapshot goes with --snapshot");
    }

    private static String digestOf(ScanResult.Completed scan) {
        return Digest.of(new String(JsonReport.within(Integer.MAX_VALUE, scan.asDryRun()), StandardCharsets.UTF_8));
    }

    private static Map<String, Object> withoutSecrets(Settings settings) {
        Map<String, Object> source = new TreeMap<>(settings.source());
        source.keySet()
                .removeIf(key ->
                        Options.find(key).orElseThrow().replaced() || key.equals(GeneralOptions.OTLP_ENDPOINT.key()));
        source.computeIfPresent(
                ProviderOptions.NODE_POOLS.key(),
                (key, pools) -> pools instanceof List<?> list
                        ? list.stream().map(SavedInputs::withoutAws).toList()
                        : pools);
        return source;
    }

    private static Map<?, ?> withoutAws(Object pool) {
        Map<?, ?> keys = new LinkedHashMap<>((Map<?, ?>) pool);
        keys.keySet().removeIf(key -> key.toString().equalsIgnoreCase("aws"));
        return keys;
    }

    private static String ownVersion() {
        return Objects.requireNonNullElse(SavedInputs.class.getPackage().getImplementationVersion(), "unknown");
    }

    private static ObjectMapper mapper() {
        SimpleModule types = new SimpleModule("inputs");
        StateMapper.add(
                types,
                DeviceSelector.class,
                new TypeReference<String>() {},
                DeviceSelector::toString,
                CelSelector::new);
        StateMapper.add(
                types, AwsPoolSpec.class, new TypeReference<String>() {}, spec -> "", text -> AwsPoolSpec.DEFAULTS);
        StateMapper.add(
                types,
                PoolRequest.Call.class,
                new TypeReference<StoredCall>() {},
                call -> new StoredCall(call.token(), call.since(), call.sentAt()),
                call -> new PoolRequest.Call(call.token(), "", call.since(), call.sentAt()));
        StateMapper.add(
                types,
                PoolCatalog.class,
                new TypeReference<StoredPool>() {},
                pool -> new StoredPool(pool.spec(), pool.catalog(), pool.failure()),
                pool -> pool.failure() == null
                        ? new PoolCatalog(pool.spec(), pool.catalog())
                        : PoolCatalog.failed(pool.spec(), pool.failure()));
        types.registerSubtypes(ClusterObject.class.getPermittedSubclasses());
        return StateMapper.create()
                .rebuild()
                .addModule(types)
                .addMixIn(ClusterObject.class, NamedByKind.class)
                .addMixIn(PodShape.class, Shared.class)
                .addMixIn(Device.class, Shared.class)
                .addMixIn(DeviceClaim.class, Shared.class)
                .disable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS, SerializationFeature.WRAP_EXCEPTIONS)
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                .build();
    }

    private record StoredCall(String token, Instant since, Instant sentAt) {}
}
