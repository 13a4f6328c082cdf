package dev.dunlin.api;

import org.jspecify.annotations.Nullable;

/**
 * One administrative act.
 *
 * @param credential the id of the one that was used
 * @param source the caller's network address
 * @param action the request's method and path
 * @param detail the request's body, without secrets
 * @param status of the reply; null if the server stopped before it could note that
 */
public record AuditEntry(
        long id,
        long atMillis,
        String user,
        String credential,
        String source,
        String action,
        @Nullable String detail,
        @Nullable Integer status) {}
