package dev.dunlin.simulator;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Step;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.protocol.StepGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A job to replay.
 *
 * @param parts the steps of a workflow, in the order in which they should start, or the one part of any other job
 */
public record Submission(long atMillis, List<Part> parts) {
    /** @param runMillis of each task, on a machine of speed 1 */
    public record Part(JobTerms terms, @Nullable Step step, long[] runMillis) {
        int firstTask() {
            return step == null ? 1 : step.firstTask();
        }
    }

    public Submission(long atMillis, JobTerms terms, long[] runMillis) {
        this(atMillis, List.of(new Part(terms, null, runMillis)));
    }

    /**
     * Orders the steps as the server does.
     *
     * @param runMillis of each task of the step of that name
     */
    public static Submission workflow(long atMillis, List<JobSpec> steps, Function<String, long[]> runMillis) {
        List<Part> parts = new ArrayList<>();
        for (JobSpec spec : new StepGraph(steps, _ -> 0).byCriticalPath(1)) {
            Step step = requireNonNull(spec.step());
            parts.add(new Part(JobTerms.of(spec), step, runMillis.apply(step.name())));
        }
        return new Submission(atMillis, parts);
    }
}
