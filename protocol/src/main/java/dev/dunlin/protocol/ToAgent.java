package dev.dunlin.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.dunlin.api.Cause;
import dev.dunlin.api.JobSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the server tells an agent, in order.
 *
 * <p>An agent is given some slots for a job, and tasks to run in them. Tasks beyond the slots are its backlog. The
 * server counts a task as the agent's until the agent reports it ended or returned, so taking work back never races
 * with starting it: the agent decides, and says which it was.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_ARRAY)
public sealed interface ToAgent {

    /** @param acknowledged the last of the agent's frames that is stored */
    record Frame(long acknowledged, List<ToAgent> messages) {}

    /**
     * All attempts of the hello are still the agent's own.
     *
     * @param leaseMillis how long they stay so after the arrival of any frame that the server acknowledges
     */
    record Welcome(long heartbeatMillis, long leaseMillis) implements ToAgent {}

    record Refused(String reason) implements ToAgent {}

    /** The agent cannot join yet, and should try again. */
    record Deferred(String reason) implements ToAgent {}

    /** The agent holds attempts that are no longer its own. It must kill all it runs, and join as a new instance. */
    record Reset() implements ToAgent {}

    /** Comes before the first {@link Assign} of a job on each link, and again after the job was changed. */
    record Define(long job, JobSpec definition) implements ToAgent {}

    /**
     * Adds tasks, and sets how many of the job's tasks may run at once.
     *
     * @param inputs one for each task, or none if the job has no inputs
     * @param nodes for a task on several nodes, which then comes alone: all of them by rank. Otherwise empty.
     */
    record Assign(long job, int slots, int[] tasks, int[] attempts, List<byte[]> inputs, List<Node> nodes)
            implements ToAgent {}

    record Node(String agent, String host) {}

    /** Until the next {@link Assign}, the agent returns whatever backlog it has beyond {@code keep} tasks. */
    record Recall(long job, int keep) implements ToAgent {}

    /** Stops those of these tasks that run, and returns the others. */
    record Stop(long job, int[] tasks, Cause cause) implements ToAgent {}

    /** These are now all of the job's paused tasks on the agent. It suspends those that run, returns the others, and resumes the rest. */
    record Pause(long job, int[] tasks) implements ToAgent {}

    /** The order that now holds for the agent, if any. It also follows each welcome. */
    record Restrain(@Nullable Restraint restraint) implements ToAgent {}

    /** The job's definition is no longer needed. */
    record Forget(long job) implements ToAgent {}
}
