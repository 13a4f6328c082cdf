package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The streams of bytes that an attempt produces. */
public enum Channel {
    STDOUT,
    STDERR,
    /** What a Java function returned or threw, serialised. For other tasks, their values and files, as JSON. */
    RESULT;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
