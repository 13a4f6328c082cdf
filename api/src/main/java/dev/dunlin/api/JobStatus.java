package dev.dunlin.api;

import org.jspecify.annotations.Nullable;

/** @param embedded whether the job belongs to the embedded pool of a {@code dunlin run} */
public record JobStatus(
        long id,
        String name,
        String user,
        int priority,
        JobState state,
        Counts counts,
        long submittedAtMillis,
        @Nullable Long finishedAtMillis,
        boolean embedded) {}
