package dev.dunlin.store;

import dev.dunlin.api.Counts;
import dev.dunlin.api.EventKind;
import dev.dunlin.core.Notice;
import org.jspecify.annotations.Nullable;

/** A row of history that tells of a job, an agent, a link, or tasks that were paused or resumed. */
record Note(
        EventKind kind,
        long atMillis,
        @Nullable String agent,
        @Nullable String message,
        @Nullable Counts counts,
        @Nullable String tasks,
        @Nullable String pool) {
    static final int BLOCK = -2;

    /** In place of a job's id, for the notes about agents and links. */
    static final long NO_JOB = 0;

    static Note ofJob(EventKind kind, long atMillis, @Nullable Counts counts) {
        return new Note(kind, atMillis, null, null, counts, null, null);
    }

    static Note of(Notice notice) {
        return switch (notice) {
            case Notice.OfAgent of -> new Note(of.kind(), of.atMillis(), of.agent(), of.why(), null, null, null);
            case Notice.OfJob of -> new Note(of.kind(), of.atMillis(), null, of.message(), null, null, null);
            case Notice.OfTasks of ->
                new Note(of.kind(), of.atMillis(), null, null, null, of.tasks().toString(), null);
        };
    }
}
