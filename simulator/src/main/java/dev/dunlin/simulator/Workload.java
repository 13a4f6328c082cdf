package dev.dunlin.simulator;

import dev.dunlin.protocol.Description;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * @param jobs in order of arrival
 * @param skipped how many tasks of the source cannot be replayed
 */
public record Workload(List<Submission> jobs, long skipped, Descriptions descriptions) {
    /** Tells predictions a task's own parameters. */
    public interface Descriptions {
        /**
         * Null if the source does not say.
         *
         * @param job its place in the workload, from 1
         * @param position of the task in its step or job, from 0
         */
        @Nullable
        Description of(long job, @Nullable String step, int position);
    }

    public Workload(List<Submission> jobs, long skipped) {
        this(jobs, skipped, (_, _, _) -> null);
    }
}
