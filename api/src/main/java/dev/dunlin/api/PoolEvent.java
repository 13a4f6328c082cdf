package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened to a task, a job, an agent or a link. What does not apply to its kind is null.
 *
 * @param id the same for every reader and each time it is read
 * @param cursor hand it back to go on after this event, also after a restart or a failover
 * @param atMillis null for a task that ended while it waited, and for an attempt whose agent was lost
 * @param step the name of the task's step, if its job is a workflow
 * @param state in which it left the task, or the job
 * @param message why an attempt has failed, a task was skipped, or an agent has left
 * @param counts of a job that has finished
 * @param pool the neighbour whose link has come or gone
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PoolEvent(
        String id,
        String cursor,
        EventKind kind,
        @Nullable Long atMillis,
        @Nullable Long job,
        @Nullable String jobName,
        @Nullable String user,
        @Nullable String step,
        @Nullable Integer task,
        @Nullable Integer attempt,
        @Nullable String agent,
        @Nullable TaskState state,
        @Nullable Cause cause,
        @Nullable Integer exitCode,
        @Nullable String message,
        @Nullable Counts counts,
        @Nullable String pool) {
    /** As a cursor: from the oldest event that is kept. */
    public static final String START = "start";

    /** As a cursor: only what happens from now on. */
    public static final String NOW = "now";
}
