package dev.dunlin.api;

import org.jspecify.annotations.Nullable;

/**
 * An address to which the server posts events.
 *
 * @param cursor up to which events are delivered
 * @param lagMillis the age of the oldest event that waits; 0 if none does, and null if this server does not deliver
 * @param failures tries that have failed since the last delivery, or since the server started
 * @param lastError stays after later deliveries succeed
 */
public record Webhook(
        String id,
        String user,
        String url,
        EventFilter filter,
        String cursor,
        @Nullable Long lagMillis,
        int failures,
        @Nullable Failure lastError) {
    public record Failure(String message, long atMillis) {}

    /** @param after a cursor; null for now */
    public record Request(
            String url,
            @Nullable EventFilter filter,
            @Nullable String after) {}

    /** @param secret the key of its signatures. No list shows it. */
    public record Added(String id, String secret) {}
}
