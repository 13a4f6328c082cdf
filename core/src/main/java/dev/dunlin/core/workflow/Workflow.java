package dev.dunlin.core.workflow;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Counts;
import dev.dunlin.core.job.Job;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The steps of one job, and their counts together. All stay in memory until the last has finished. */
public final class Workflow {
    private final long id;
    private final NavigableMap<Integer, Job> byFirstTask = new TreeMap<>();
    private final Map<Job, Counts> counted = new HashMap<>();
    private Counts counts = Counts.NONE;
    private long finishedAtMillis;

    Workflow(long id) {
        this.id = id;
    }

    void add(Job step) {
        byFirstTask.put(step.links().firstTask(), step);
    }

    void recount(Job step, Counts latest) {
        counts = counts.plus(latest, 1).plus(requireNonNullElse(counted.put(step, latest), Counts.NONE), -1);
        finishedAtMillis = Math.max(finishedAtMillis, step.finishedAtMillis());
    }

    public long id() {
        return id;
    }

    public Counts counts() {
        return counts;
    }

    long finishedAtMillis() {
        return counts.finished() ? finishedAtMillis : 0;
    }

    /** In the order of their tasks, from the one that has this task or else comes next. */
    public Collection<Job> stepsFrom(int task) {
        return byFirstTask
                .tailMap(requireNonNullElse(byFirstTask.floorKey(task), 0), true)
                .values();
    }

    public Collection<Job> steps() {
        return byFirstTask.values();
    }
}
