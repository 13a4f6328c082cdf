package dev.dunlin.api;

import static java.nio.charset.StandardCharsets.UTF_8;

/** @param atMillis by the agent's clock. No two lines of an agent have the same, so it serves as a cursor. */
public record LogLine(long atMillis, String text) {
    public LogLine {
        text = text.length() <= Limits.LOG_LINE_CHARS ? text : text.substring(0, Limits.LOG_LINE_CHARS - 1) + "…";
        text = new String(text.getBytes(UTF_8), UTF_8); // half a surrogate pair could not be encoded
    }
}
