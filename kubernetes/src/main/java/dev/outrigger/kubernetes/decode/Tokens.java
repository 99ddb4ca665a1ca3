package dev.outrigger.kubernetes.decode;

import com.fasterxml.jackson.core.JsonToken;
import java.io.UncheckedIOException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** JSON, YAML or protobuf as one stream of tokens. Faults are {@link MalformedException} or {@link UncheckedIOException}. */
public interface Tokens {
    /** Kubernetes' own objects nest about twenty deep, and the schemas of custom resources a few times that. */
    int DEEPEST_NESTING = 200;

    /** In characters. The API server stores no object over 1.5 MiB. */
    int LONGEST_VALUE = 2_000_000;

    /** Null at the end of the input. */
    @Nullable
    JsonToken next();

    /** The current key or scalar, as written. */
    String text();

    /** The time that an embedded object stands for. Only protobuf has those. */
    default Instant instant() {
        throw new IllegalStateException("times are text here");
    }

    /** Moves from the start of a mapping or list to its end. */
    void skipChildren();

    int line();
}
