package dev.outrigger.groups.aws;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.util.Locale;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.urlconnection.ProxyConfiguration;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;

/**
 * When a connection breaks before the answer, {@link HttpURLConnection} sends a POST again without telling anyone, unless
 * its body is streamed. A second termination could lower the target twice, so this client streams.
 */
final class SendOnceHttpClient implements SdkHttpClient {
    private static final int CONNECT_MILLIS = 5_000;
    private static final int READ_MILLIS = 30_000;

    @Override
    public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
        long length = Long.parseLong(
                request.httpRequest().firstMatchingHeader("Content-Length").orElseThrow());
        return UrlConnectionHttpClient.create(uri -> open(uri, length)).prepareRequest(request);
    }

    private static HttpURLConnection open(URI uri, long length) {
        try {
            HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(proxyFor(uri));
            connection.setFixedLengthStreamingMode(length);
            connection.setConnectTimeout(CONNECT_MILLIS);
            connection.setReadTimeout(READ_MILLIS);
            return connection;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The proxy that the SDK's own client would use, so that changes take the same route as reads. */
    private static Proxy proxyFor(URI uri) {
        ProxyConfiguration proxy = ProxyConfiguration.builder().build();
        boolean direct = proxy.host() == null
                || proxy.nonProxyHosts().stream().anyMatch(uri.getHost().toLowerCase(Locale.ROOT)::matches);
        return direct
                ? Proxy.NO_PROXY
                : new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(proxy.host(), proxy.port()));
    }

    @Override
    public void close() {}
}
