package dev.dunlin.api;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Which of a job's tasks to list, and in which order. Start from {@link #ALL}.
 *
 * @param agent that of the task's latest attempt
 */
public record TaskQuery(
        @Nullable TaskState state,
        @Nullable String step,
        @Nullable String agent,
        Sort sort,
        boolean descending) {
    public static final TaskQuery ALL = new TaskQuery(null, null, null, Sort.TASK, false);

    /** All but the first are of the latest attempt, and leave out tasks that have had none. */
    public enum Sort {
        TASK,
        STARTED,
        DURATION,
        CPU,
        MEMORY;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public TaskQuery {
        if (step != null) {
            Step.named(step); // refuses what is no step's name
        }
    }

    /** Whether it needs only the tasks' numbers, and so is as quick in a large job as in a small one. */
    public boolean byNumber() {
        return sort == Sort.TASK && agent == null;
    }

    /** Whether it asks for nothing but perhaps a state. */
    public boolean plain() {
        return byNumber() && step == null && !descending;
    }

    public TaskQuery in(TaskState chosen) {
        return new TaskQuery(chosen, step, agent, sort, descending);
    }

    public TaskQuery ofStep(String name) {
        return new TaskQuery(state, name, agent, sort, descending);
    }

    public TaskQuery on(String name) {
        return new TaskQuery(state, step, name, sort, descending);
    }

    public TaskQuery by(Sort key, boolean highestFirst) {
        return new TaskQuery(state, step, agent, key, highestFirst);
    }
}
