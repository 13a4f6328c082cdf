package dev.dunlin.core.job;

import dev.dunlin.api.Step;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * What a job's tasks wait for.
 *
 * @param step its name in its workflow; empty for a job that is none
 * @param after the ids of steps, as in {@link Step}
 * @param jobs other jobs that must succeed, and have not yet. One that is not in memory has ended without success.
 */
public record Links(
        String step, int firstTask, List<Long> after, List<Long> afterEach, Step.When when, List<Long> jobs) {
    public static Links toJobs(List<Long> jobs) {
        return new Links("", 0, List.of(), List.of(), Step.When.SUCCESS, jobs);
    }

    /** @param ids gives the id of each step by its name */
    public static Links of(Step step, ToLongFunction<String> ids, List<Long> jobs) {
        return new Links(
                step.name(),
                step.firstTask(),
                step.after().stream().map(ids::applyAsLong).toList(),
                step.afterEach().stream().map(ids::applyAsLong).toList(),
                step.when(),
                jobs);
    }

    public Links without(long job) {
        return new Links(
                step,
                firstTask,
                after,
                afterEach,
                when,
                jobs.stream().filter(other -> other != job).toList());
    }
}
