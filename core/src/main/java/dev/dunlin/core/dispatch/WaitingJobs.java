package dev.dunlin.core.dispatch;

import dev.dunlin.core.job.Job;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The jobs that could use more slots, grouped so that a round's cost follows shapes and not jobs. */
final class WaitingJobs {
    /** Jobs of one shape fit the same agents in the same way. */
    private record Shape(Resources needs, long embeddedJob) {
        static Shape of(Job job) {
            return new Shape(job.terms().needs(), job.terms().embedded() ? job.id() : 0);
        }
    }

    private final Map<Shape, NavigableSet<Job>> byShape = new LinkedHashMap<>();

    void add(Job job) {
        byShape.computeIfAbsent(Shape.of(job), _ -> new TreeSet<>(Job.ORDER)).add(job);
    }

    void remove(Job job) {
        byShape.computeIfPresent(Shape.of(job), (_, jobs) -> jobs.remove(job) && jobs.isEmpty() ? null : jobs);
    }

    /** The first job of each shape. */
    List<Job> heads() {
        List<Job> heads = new ArrayList<>(byShape.size());
        byShape.values().forEach(jobs -> heads.add(jobs.first()));
        return heads;
    }

    /** The next job of the same shape. */
    @Nullable
    Job after(Job job) {
        NavigableSet<Job> jobs = byShape.get(Shape.of(job));
        return jobs == null ? null : jobs.higher(job);
    }
}
