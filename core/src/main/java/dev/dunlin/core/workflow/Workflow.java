package dev.dunlin.core.workflow;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Counts;
import dev.dunlin.core.job.Job;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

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

    /**
     * In the order of their tasks, from the one that has this task or else comes next. A stream of a tail map would first
     * count all the rest, for each page that is read.
     */
    public Stream<Job> stepsFrom(int task) {
        return Stream.iterate(
                        requireNonNullElse(byFirstTask.floorEntry(task), byFirstTask.firstEntry()),
                        Objects::nonNull,
                        step -> byFirstTask.higherEntry(step.getKey()))
                .map(Map.Entry::getValue);
    }

    public Collection<Job> steps() {
        return byFirstTask.values();
    }
}
