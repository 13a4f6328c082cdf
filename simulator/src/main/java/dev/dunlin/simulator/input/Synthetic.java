package dev.dunlin.simulator.input;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.simulator.Behaviour;
import dev.dunlin.simulator.Submission;
import dev.dunlin.simulator.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;

/** Makes up a workload from a description of its jobs. */
public final class Synthetic {
    /** @param variation the standard deviation of the natural logarithm of run times within a job */
    public record Kind(String name, Behaviour behaviour, double variation) {}

    private final SplittableRandom random;
    private final List<Submission> jobs = new ArrayList<>();

    public Synthetic(long seed) {
        random = new SplittableRandom(seed);
    }

    /** @param medianMillis of its tasks, where their slowness is 1 */
    public void add(long atMillis, Kind kind, Options options, int tasks, long medianMillis) {
        long[] millis = new long[tasks];
        Arrays.setAll(
                millis,
                _ -> Math.max(
                        1, Math.round((double) medianMillis * Math.exp(kind.variation() * random.nextGaussian()))));
        JobTerms terms = JobTerms.of(JobSpec.command(kind.name()).options(options));
        jobs.add(new Submission(
                atMillis, List.of(new Submission.Part(terms, null, millis, kind.behaviour())), List.of()));
    }

    /** The first jobs to arrive. */
    public Workload workload(int limit) {
        return new Workload(
                jobs.stream()
                        .sorted(Comparator.comparingLong(Submission::atMillis))
                        .limit(limit)
                        .toList(),
                0);
    }
}
