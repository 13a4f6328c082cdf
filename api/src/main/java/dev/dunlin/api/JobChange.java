package dev.dunlin.api;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** New settings for a job. What is null stays as it is. */
public record JobChange(
        @Nullable Integer priority,
        @Nullable Integer maxRunning,
        @Nullable Integer retries,
        @Nullable Long timeLimitMillis,
        @Nullable Credits budget) {

    public JobChange(
            @Nullable Integer priority,
            @Nullable Integer maxRunning,
            @Nullable Integer retries,
            @Nullable Long timeLimitMillis) {
        this(priority, maxRunning, retries, timeLimitMillis, null);
    }

    public JobChange(@Nullable Integer priority, @Nullable Integer maxRunning) {
        this(priority, maxRunning, null, null);
    }

    public static JobChange ofBudget(Credits budget) {
        return new JobChange(null, null, null, null, budget);
    }

    public Options applyTo(Options options) {
        return options.toBuilder()
                .priority(requireNonNullElse(priority, options.priority()))
                .maxRunning(requireNonNullElse(maxRunning, options.maxRunning()))
                .retries(requireNonNullElse(retries, options.retries()))
                .timeLimit(Duration.ofMillis(requireNonNullElse(timeLimitMillis, options.timeLimitMillis())))
                .budget(budget == null ? options.budget() : budget)
                .build();
    }
}
