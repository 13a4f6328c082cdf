package dev.dunlin.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.wire.Dialer;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.Http;
import io.javalin.Javalin;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class QuotasTest {
    private final AtomicInteger refusals = new AtomicInteger();
    private final Places places = new Places("streams", 3, 2);
    private final List<Places.Place> held = new CopyOnWriteArrayList<>();

    /** Its second ends with its third refusal. */
    private final Javalin server = Javalin.create(config -> {
                new Quotas(10, () -> refusals.get() / 3 * 1_000_000_000L).addTo(config.routes);
                config.routes.get("/plain", context -> context.result("ok"));
                config.routes.get("/stream", context -> held.add(places.take(context)));
                config.routes.exception(DunlinException.class, (refusal, context) -> {
                    refusals.incrementAndGet();
                    Replies.failure(refusal, context);
                });
            })
            .start("127.0.0.1", 0);

    @AfterEach
    void stop() {
        server.stop();
    }

    private int get(String path, String token, Duration patience) {
        Endpoint endpoint = Endpoint.parse("127.0.0.1:" + server.port(), token, false);
        return new Http(new Dialer(() -> endpoint), patience)
                .call("GET", path, Http.Request.EMPTY, HttpURLConnection::getResponseCode);
    }

    @Test
    void aCallerOverItsRateIsRefusedAloneAndOurClientWaits() {
        IntStream.range(0, 10).forEach(_ -> get("/plain", "a", Duration.ZERO));

        assertThatThrownBy(() -> get("/plain", "a", Duration.ZERO))
                .hasMessageContaining("limit of 10 requests a second");
        assertThat(get("/plain", "b", Duration.ZERO)).isEqualTo(200);
        assertThat(get("/plain", "a", Duration.ofMinutes(1))).isEqualTo(200);
        assertThat(refusals).hasValue(3);
    }

    @Test
    void openStreamsAreBoundedForEachCallerAndInAll() {
        List.of("a", "a", "b").forEach(token -> get("/stream", token, Duration.ZERO));

        assertThatThrownBy(() -> get("/stream", "a", Duration.ZERO)).hasMessageContaining("2 streams for one caller");
        assertThatThrownBy(() -> get("/stream", "c", Duration.ZERO)).hasMessageContaining("3 streams.");
        held.getFirst().close();
        assertThat(get("/stream", "a", Duration.ZERO)).isEqualTo(200);
    }
}
