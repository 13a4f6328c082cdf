package dev.dunlin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that have failed alike, among the latest {@link Limits#FAILURES_GROUPED} failures of a job.
 *
 * @param tasks the lowest few of their numbers
 */
public record FailureGroup(
        @Nullable String step,
        @Nullable Cause cause,
        @Nullable String message,
        int count,
        List<Integer> tasks) {}
