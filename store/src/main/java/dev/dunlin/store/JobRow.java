package dev.dunlin.store;

import dev.dunlin.api.Counts;
import org.jspecify.annotations.Nullable;

/** @param archivedCounts null while the job is live, when only the core knows its counts */
public record JobRow(
        long id,
        String name,
        String user,
        int priority,
        boolean embedded,
        long submittedAtMillis,
        long finishedAtMillis,
        @Nullable Counts archivedCounts) {}
