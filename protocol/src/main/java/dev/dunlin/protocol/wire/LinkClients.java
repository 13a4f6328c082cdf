package dev.dunlin.protocol.wire;

import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The HTTP clients that open links: one for each way of reaching and trusting a server, since each keeps a thread. */
final class LinkClients {
    private static final String BARRED_SCHEMES = "jdk.http.auth.tunneling.disabledSchemes";
    private static final Map<Way, HttpClient> KNOWN = new ConcurrentHashMap<>();

    private record Way(Optional<Trust> trust, Optional<HttpProxy> proxy) {}

    private LinkClients() {}

    static WebSocket.Builder towards(URI server) {
        Way way = new Way(Optional.of(server).filter(Endpoint::isSecure).map(Trust::of), HttpProxy.towards(server));
        Optional<String> login = way.proxy().map(HttpProxy::authorization);
        if (login.isPresent() && System.getProperty(BARRED_SCHEMES) == null) {
            // The JDK would drop the password, and has no setting for one client alone.
            System.setProperty(BARRED_SCHEMES, "");
        }
        WebSocket.Builder socket =
                KNOWN.computeIfAbsent(way, LinkClients::client).newWebSocketBuilder();
        login.ifPresent(value -> socket.header(HttpProxy.AUTHORIZATION_HEADER, value));
        return socket;
    }

    private static HttpClient client(Way way) {
        // Running callbacks on the thread that reads the socket saves a thread switch for each frame.
        HttpClient.Builder client = HttpClient.newBuilder()
                .executor(Runnable::run)
                .proxy(way.proxy()
                        .map(proxy -> ProxySelector.of(InetSocketAddress.createUnresolved(proxy.host(), proxy.port())))
                        .orElse(HttpClient.Builder.NO_PROXY));
        way.trust().ifPresent(trust -> client.sslContext(trust.context()));
        return client.build();
    }
}
