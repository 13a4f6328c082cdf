package dev.dunlin.simulator;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.IndexRanges;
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
 * @param after the earlier jobs that it waits for, by their places in the workload, from 1
 */
public record Submission(long atMillis, List<Part> parts, List<Long> after) {
    /** As a run time: the task is left out, but keeps its place, by which the others are paired. */
    public static final long NOT_RUN = -1;

    /** @param runMillis of each task, where its slowness is 1, as on an idle machine of speed 1 */
    public record Part(JobTerms terms, @Nullable Step step, long[] runMillis, Behaviour behaviour) {
        public Part(JobTerms terms, @Nullable Step step, long[] runMillis) {
            this(terms, step, runMillis, Behaviour.PLAIN);
        }

        int firstTask() {
            return step == null ? 1 : step.firstTask();
        }

        IndexRanges tasks() {
            List<IndexRanges.Range> ranges = new ArrayList<>(1);
            int start = 0;
            for (int end = 0; end <= runMillis.length; end++) {
                if (end == runMillis.length || runMillis[end] == NOT_RUN) {
                    if (start < end) {
                        ranges.add(new IndexRanges.Range(firstTask() + start, firstTask() + end - 1, 1));
                    }
                    start = end + 1;
                }
            }
            return new IndexRanges(ranges);
        }
    }

    public Submission(long atMillis, JobTerms terms, long[] runMillis) {
        this(atMillis, List.of(new Part(terms, null, runMillis)), List.of());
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
        return new Submission(atMillis, parts, List.of());
    }

    public Submission after(List<Long> jobs) {
        return new Submission(atMillis, parts, jobs);
    }

    public long taskCount() {
        return parts.stream().mapToLong(part -> part.tasks().size()).sum();
    }
}
