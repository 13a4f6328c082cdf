package dev.dunlin.api;

import org.jspecify.annotations.Nullable;

/**
 * What a pool could do for a job that has not been submitted. It holds no room.
 *
 * @param projection of the job without a deadline
 * @param earliestDeadlineMillis is accepted for the next ten seconds, unless the pool changes; null if none would be
 * @param refusal why the job's own deadline would be refused; without one, why any would be. Null if it would not.
 */
public record Quote(
        Projection projection,
        @Nullable Long earliestDeadlineMillis,
        @Nullable String refusal) {}
