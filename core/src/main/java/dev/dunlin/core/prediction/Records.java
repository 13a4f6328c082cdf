package dev.dunlin.core.prediction;

import dev.dunlin.protocol.Description;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the core's caller keeps for it, because it is too much for memory. */
public interface Records {
    Records NONE = new Records() {};

    /** Null if there is nothing to add to the job's terms. */
    default @Nullable Description describe(long job, int task) {
        return null;
    }

    /** Whether a task's later attempts may go on from where an earlier one stopped. */
    default boolean resumes(long job) {
        return false;
    }

    /** Whether {@link #runs} gives back what rounds have decided to keep. */
    default boolean keepsRuns() {
        return false;
    }

    /** Oldest first. */
    default List<KeptRun> runs(String user, String kind) {
        return List.of();
    }
}
