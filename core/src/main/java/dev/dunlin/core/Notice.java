package dev.dunlin.core;

import dev.dunlin.api.EventKind;
import dev.dunlin.api.IndexRanges;
import org.jspecify.annotations.Nullable;

/** What listeners should hear of, and no ended attempt or task shows. */
public sealed interface Notice {
    /** An agent has joined the pool, or has changed its state for this reason. */
    record OfAgent(EventKind kind, String agent, @Nullable String why, long atMillis) implements Notice {}

    /** @param job as users know it */
    record OfJob(EventKind kind, long job, String message, long atMillis) implements Notice {}

    /** @param job as users know it, and never a step */
    record OfTasks(EventKind kind, long job, IndexRanges tasks, long atMillis) implements Notice {}
}
