package dev.dunlin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What happened to a job since the previous update, as it was stored.
 *
 * @param cursor hand it back to go on after this update, also after a restart of the server
 * @param counts null while older updates are still to come
 */
public record JobUpdate(
        long job,
        long cursor,
        List<Attempt> attempts,
        List<Dropped> dropped,
        @Nullable Counts counts) {

    /**
     * Tasks that ended while they waited.
     *
     * @param tasks written as for {@link IndexRanges}
     * @param reason why they were skipped, if they were
     */
    public record Dropped(
            TaskState state, String tasks, @Nullable String reason) {}
}
