package dev.dunlin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * When and where a job's latest attempts ran, with those that still do.
 *
 * @param earlier the cursor before which there are more; null if there are none
 */
public record JobTimeline(List<Span> spans, @Nullable Long earlier) {
    /**
     * @param state the one in which the attempt left its task
     * @param durationMicros so far, if it is running
     */
    public record Span(
            int task,
            int attempt,
            String agent,
            TaskState state,
            @Nullable Cause cause,
            long startedAtMillis,
            long durationMicros) {}
}
