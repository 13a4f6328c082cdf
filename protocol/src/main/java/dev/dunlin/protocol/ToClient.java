package dev.dunlin.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.dunlin.api.JobUpdate;

/** What the server sends over a Java client's link. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_ARRAY)
public sealed interface ToClient {

    record Update(int watch, JobUpdate update) implements ToClient {}

    /** A watch, or an append that named it, can never succeed. */
    record Refused(int watch, Problem problem) implements ToClient {}

    record Heartbeat() implements ToClient {}
}
