package dev.dunlin.api;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/** New settings for a job's tasks that have not started. What is null stays as it is. */
public record JobChange(
        @Nullable Integer priority, @Nullable Integer maxRunning) {
    public Options applyTo(Options options) {
        return options.toBuilder()
                .priority(requireNonNullElse(priority, options.priority()))
                .maxRunning(requireNonNullElse(maxRunning, options.maxRunning()))
                .build();
    }
}
