package dev.outrigger.function.oci;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.outrigger.oci.OciSession;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** OKE's bearer token: a signed request that is never sent, which the API server hands to OCI to be checked. */
final class ClusterToken implements Supplier<String> {
    /** A token is good for four minutes. Using one again spares the API server that round trip. */
    private static final Duration REUSE = Duration.ofMinutes(3);

    private final OciSession session;
    private final URI request;
    private final Clock clock;
    private String token = "";
    private Instant renewAt = Instant.MIN;

    /** The clock must be the wall's, which also runs while the function is frozen. */
    ClusterToken(OciSession session, String cluster, Clock clock) {
        this.session = session;
        this.clock = clock;
        this.request = URI.create("https://containerengine.%s.%s/cluster_request/%s"
                .formatted(
                        session.region().getRegionId(),
                        session.region().getRealm().getSecondLevelDomain(),
                        cluster));
    }

    @Override
    public synchronized String get() {
        Instant now = clock.instant();
        if (!now.isBefore(renewAt)) {
            Map<String, String> headers = session.signGet(request);
            String url = request + "?"
                    + Stream.of("authorization", "date")
                            .map(name -> name + "=" + URLEncoder.encode(headers.getOrDefault(name, ""), UTF_8))
                            .collect(Collectors.joining("&"));
            token = Base64.getUrlEncoder().encodeToString(url.getBytes(UTF_8));
            renewAt = now.plus(REUSE);
        }
        return token;
    }
}
