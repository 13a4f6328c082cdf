package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dunlin.api.task.Progress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A task, with the outcome of its latest attempt.
 *
 * @param step in a workflow, the name of its step
 * @param attempts how many have started
 * @param values what its placeholders stand for
 * @param results the values that its latest attempt has yielded
 * @param progress what the attempt that is running has last reported, if it has
 */
public record TaskStatus(
        int task,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String step,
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
        Map<String, String> values,
        Map<String, String> results,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Progress progress) {

    public static TaskStatus of(int task, TaskState state, @Nullable Attempt latest, Map<String, String> values) {
        if (latest == null) {
            return new TaskStatus(
                    task, null, state, null, 0, null, null, null, null, null, null, null, values, Map.of(), null);
        }
        boolean measured = latest.taskState() != TaskState.RUNNING && latest.cause() != Cause.LOST;
        return new TaskStatus(
                task,
                null,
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
                values,
                Map.of(),
                null);
    }

    /** @param skipReason in place of its attempt's message, if it was skipped */
    public TaskStatus inStep(@Nullable String name, @Nullable String skipReason) {
        return new TaskStatus(
                task,
                name,
                state,
                agent,
                attempts,
                exitCode,
                skipReason == null ? cause : null,
                skipReason == null ? message : skipReason,
                startedAtMillis,
                durationMicros,
                cpuMicros,
                peakMemoryBytes,
                values,
                results,
                progress);
    }

    public TaskStatus withReports(Map<String, String> yielded, @Nullable Progress reported) {
        return new TaskStatus(
                task,
                step,
                state,
                agent,
                attempts,
                exitCode,
                cause,
                message,
                startedAtMillis,
                durationMicros,
                cpuMicros,
                peakMemoryBytes,
                values,
                yielded,
                reported);
    }
}
