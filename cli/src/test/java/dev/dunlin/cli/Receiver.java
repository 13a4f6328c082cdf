package dev.dunlin.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.protocol.wire.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Takes webhooks' deliveries on loopback. */
final class Receiver implements AutoCloseable {
    record Post(String path, Headers headers, String body, int status) {
        record Body(String webhook, List<PoolEvent> events) {}

        String id() {
            return headers.getFirst("Dunlin-Id");
        }

        boolean signedWith(String secret) throws GeneralSecurityException {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
            byte[] signed = (id() + "." + headers.getFirst("Dunlin-Timestamp") + "." + body).getBytes(UTF_8);
            return headers.getFirst("Dunlin-Signature")
                    .equals("sha256=" + HexFormat.of().formatHex(mac.doFinal(signed)));
        }
    }

    final List<Post> posts = new CopyOnWriteArrayList<>();
    volatile int status = 204;
    private final HttpServer server;

    Receiver() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            int answer = status;
            posts.add(new Post(
                    exchange.getRequestURI().getPath(),
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                    answer));
            exchange.getResponseHeaders().add("Location", "/moved");
            exchange.sendResponseHeaders(answer, -1);
            exchange.close();
        });
        server.start();
    }

    String host() {
        return "127.0.0.1:" + server.getAddress().getPort();
    }

    String url() {
        return "http://" + host() + "/hook";
    }

    /** Those of the posts that it accepted. */
    List<PoolEvent> events() {
        return posts.stream()
                .filter(post -> post.status() == 204)
                .flatMap(post -> Json.MAPPER.readValue(post.body(), Post.Body.class).events().stream())
                .toList();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
