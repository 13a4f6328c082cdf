package dev.dunlin.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A task, with the outcome of its latest attempt.
 *
 * @param attempts how many have started
 * @param values what its placeholders stand for
 */
public record TaskStatus(
        int task,
        TaskState state,
        @Nullable String agent,
        int attempts,
        @Nullable Integer exitCode,
        @Nullable Cause cause,
        @Nullable String message,
        @Nullable Long startedAtMillis,
        @Nullable Long durationMicros,
        @Nullable Long cpuMicros,
        @Nullable Long peakMemoryBytes,
        Map<String, String> values) {

    public static TaskStatus of(int task, TaskState state, @Nullable Attempt latest, Map<String, String> values) {
        if (latest == null) {
            return new TaskStatus(task, state, null, 0, null, null, null, null, null, null, null, values);
        }
        boolean measured = latest.taskState() != TaskState.RUNNING && latest.cause() != Cause.LOST;
        return new TaskStatus(
                task,
                state,
                latest.agent(),
                latest.attempt(),
                latest.exitCode(),
                latest.cause(),
                latest.message(),
                latest.startedAtMillis() == 0 ? null : latest.startedAtMillis(),
                measured ? latest.durationMicros() : null,
                measured ? latest.cpuMicros() : null,
                latest.peakMemoryBytes(),
                values);
    }
}
