package dev.dunlin.client.http;

import static dev.dunlin.api.DunlinException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.protocol.wire.Cbor;
import dev.dunlin.protocol.wire.Http;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Calls whose bodies and replies are single values. */
record Calls(Http http) {
    <T> T get(String path, Class<T> type) {
        return send("GET", path, null, type);
    }

    <T> T send(String method, String path, @Nullable Object body, Class<T> type) {
        return http.call(
                method, path, request(body == null ? null : Cbor.MAPPER.writeValueAsBytes(body)), reading(type));
    }

    /** If the reply is lost and the request is sent again, its key keeps the server from creating a second one. */
    <T> T create(String path, byte[] body, Class<T> type) {
        String key = UUID.randomUUID().toString();
        return http.call(
                "POST",
                path,
                connection -> {
                    connection.setRequestProperty("Idempotency-Key", key);
                    request(body).send(connection);
                },
                reading(type));
    }

    static Http.Request request(byte @Nullable [] body) {
        return connection -> {
            connection.setRequestProperty("Accept", Cbor.TYPE);
            if (body != null) {
                connection.setRequestProperty("Content-Type", Cbor.TYPE);
                connection.setDoOutput(true);
                try (OutputStream out = connection.getOutputStream()) {
                    out.write(body);
                }
            }
        };
    }

    static <T> Http.Reply<T> reading(Class<T> type) {
        return connection -> {
            try (InputStream body = connection.getInputStream()) {
                return Cbor.MAPPER.readValue(body.readAllBytes(), type);
            } catch (JacksonException e) {
                throw new IOException("its reply is cut short, or not a Dunlin server's", e);
            }
        };
    }

    /** A user's text as one part of a path. */
    static String segment(String text) {
        if (text.replace(".", "").isBlank()) {
            throw badInput("'" + text + "' is not a name.");
        }
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
