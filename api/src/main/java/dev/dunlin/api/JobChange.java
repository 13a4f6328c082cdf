package dev.dunlin.api;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** New settings for a job. What is null stays as it is. */
public record JobChange(
        @Nullable Integer priority,
        @Nullable Integer maxRunning,
        @Nullable Integer retries,
        @Nullable Long timeLimitMillis) {

    public JobChange(@Nullable Integer priority, @Nullable Integer maxRunning) {
        this(priority, maxRunning, null, null);
    }

    public Options applyTo(Options options) {
        return options.toBuilder()
                .priority(requireNonNullElse(priority, options.priority()))
                .maxRunning(requireNonNullElse(maxRunning, options.maxRunning()))
                .retries(requireNonNullElse(retries, options.retries()))
                .timeLimit(Duration.ofMillis(requireNonNullElse(timeLimitMillis, options.timeLimitMillis())))
                .build();
    }
}
