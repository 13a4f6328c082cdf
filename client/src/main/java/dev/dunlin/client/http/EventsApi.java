package dev.dunlin.client.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dunlin.api.EventFilter;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.protocol.wire.Http;
import dev.dunlin.protocol.wire.Json;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.InputStreamReader;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The route for the pool's events. */
public final class EventsApi {
    /** Its methods are called on the thread that reads. What they throw ends the reading. */
    public interface Reader {
        void event(PoolEvent event);

        /** All up to this cursor was passed on, or left out by the filter. Comes at least every few seconds. */
        default void reached(String cursor) {}
    }

    private final Http http;

    EventsApi(Http http) {
        this.http = http;
    }

    /**
     * Passes on the events after the cursor, each once even if the connection breaks.
     *
     * @param follow whether to wait for more, in which case it never returns
     * @return the cursor from which to go on
     */
    public String read(EventFilter filter, String after, boolean follow, Reader reader) {
        AtomicReference<String> cursor = new AtomicReference<>(after);
        String query = Stream.of(
                        filter.kinds().stream().map(kind -> "&kind=" + kind),
                        filter.states().stream().map(state -> "&state=" + state),
                        Stream.ofNullable(filter.job()).map(job -> "&job=" + job),
                        Stream.ofNullable(filter.agent()).map(agent -> "&agent=" + URLEncoder.encode(agent, UTF_8)))
                .flatMap(part -> part)
                .collect(Collectors.joining());
        return http.call(
                "GET",
                () -> "/api/events?follow=" + follow + "&after=" + URLEncoder.encode(cursor.get(), UTF_8) + query,
                Http.Request.EMPTY,
                connection -> {
                    try (BufferedReader lines =
                            new BufferedReader(new InputStreamReader(connection.getInputStream(), UTF_8))) {
                        Map<String, String> fields = new HashMap<>();
                        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                            int colon = line.indexOf(": ");
                            if (colon > 0) {
                                fields.put(line.substring(0, colon), line.substring(colon + 2));
                            } else if (line.isEmpty() && fields.containsKey("id")) {
                                // Only the empty line shows that the lines before it were not cut short.
                                String id = fields.get("id");
                                if (fields.containsKey("event")) {
                                    return id;
                                }
                                if (fields.containsKey("data")) {
                                    reader.event(Json.MAPPER.readValue(fields.get("data"), PoolEvent.class));
                                } else {
                                    reader.reached(id);
                                }
                                cursor.set(id);
                                fields.clear();
                            }
                        }
                    }
                    throw new EOFException("the event stream ended");
                });
    }
}
