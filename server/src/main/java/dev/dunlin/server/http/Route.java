package dev.dunlin.server.http;

import org.jspecify.annotations.Nullable;

/**
 * @param method "WS" for a link
 * @param access null if it names none
 */
public record Route(String method, String path, @Nullable Access access) {}
