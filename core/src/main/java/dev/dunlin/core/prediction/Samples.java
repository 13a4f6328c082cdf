package dev.dunlin.core.prediction;

import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.JobTerms;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** For the jobs that were asked about last, some of the tasks that are still to run. Finding those may read the store. */
final class Samples {
    static final int SIZE = 16;

    private static final int JOBS_KEPT = 1024;

    /** A sample is drawn again when the tasks to run have changed by this part, but not more often than this. */
    private static final int CHANGE = 8;

    private static final long LEAST_LIFE_MILLIS = 1000;

    static final class Sample {
        final List<Work> tasks;
        private final JobTerms terms;
        private final int remaining;
        private final long atMillis;

        /** As of so many runs in the tasks' tracks. */
        long runs;

        @Nullable
        Prediction prediction;

        private Sample(List<Work> tasks, Job job, long atMillis) {
            this.tasks = tasks;
            this.atMillis = atMillis;
            terms = job.terms();
            remaining = remaining(job);
        }
    }

    private final BiFunction<Job, Integer, Work> describe;
    private final LinkedHashMap<Long, Sample> byJob = new LinkedHashMap<>(16, 0.75f, true);

    Samples(BiFunction<Job, Integer, Work> describe) {
        this.describe = describe;
    }

    private static int remaining(Job job) {
        return job.readyCount() > 0 ? job.readyCount() : -job.heldCount();
    }

    Sample of(Job job, long now) {
        Sample sample = byJob.get(job.id());
        if (sample == null
                || !sample.terms.equals(job.terms())
                || (now - sample.atMillis >= LEAST_LIFE_MILLIS
                        && Math.abs((long) remaining(job) - sample.remaining) > Math.abs(sample.remaining) / CHANGE)) {
            List<Work> tasks = IntStream.of(job.someToRun(SIZE))
                    .mapToObj(task -> describe.apply(job, task))
                    .toList();
            sample = new Sample(tasks.isEmpty() ? List.of(Work.of(job)) : tasks, job, now);
            byJob.put(job.id(), sample);
        }
        if (byJob.size() > JOBS_KEPT) {
            byJob.pollFirstEntry();
        }
        return sample;
    }

    void forget(long job) {
        byJob.remove(job);
    }

    void clear() {
        byJob.clear();
    }
}
