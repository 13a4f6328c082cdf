package dev.dunlin.client;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.TaskState;
import org.jspecify.annotations.Nullable;

/**
 * A task ended without a result. If it threw, its future fails with what it threw instead, and this is added to that
 * as a suppressed exception, to say which task it was.
 */
public final class TaskFailedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final long jobId;
    private final int task;
    private final TaskState state;
    private final @Nullable Cause reason;

    TaskFailedException(long jobId, int task, TaskState state, @Nullable Attempt attempt) {
        super("Task " + task + " of job " + jobId
                + (state == TaskState.CANCELLED || state == TaskState.SKIPPED ? " was " : " ") + state
                + (attempt == null ? "." : " on agent " + attempt.agent() + ". " + attempt.message()));
        this.jobId = jobId;
        this.task = task;
        this.state = state;
        reason = attempt == null ? null : attempt.cause();
    }

    public long jobId() {
        return jobId;
    }

    public int task() {
        return task;
    }

    public TaskState state() {
        return state;
    }

    /** Why its last attempt failed; null if the task ended while it waited. */
    public @Nullable Cause reason() {
        return reason;
    }
}
