package dev.dunlin.core;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Counts;
import dev.dunlin.api.TaskState;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.job.Job;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** One job or step, be it in the core's memory or just read from the store. */
public record JobView(Job job, Collection<Share> shares, long runningCount) {

    /**
     * @param part the job or step that it belongs to
     * @param running the attempt that is under way, if the task is running
     */
    public record TaskView(
            long part,
            int task,
            TaskState state,
            @Nullable Attempt running,
            @Nullable String skipReason) {}

    /** A job that has finished. */
    public JobView(Job job) {
        this(job, List.of(), 0);
    }

    public Counts counts() {
        return job.counts(runningCount);
    }

    /** Up to {@code limit} tasks, from {@code first} on; if a state is given, only those in it. */
    public List<TaskView> tasks(int first, int limit, @Nullable TaskState state) {
        Map<Integer, Attempt> running = running();
        PeekableIntIterator tasks = select(state, running.keySet()).getIntIterator();
        tasks.advanceIfNeeded(first);
        RoaringBitmap paused = job.paused();
        List<TaskView> page = new ArrayList<>();
        while (tasks.hasNext() && page.size() < limit) {
            int task = tasks.next();
            Attempt attempt = running.get(task);
            page.add(new TaskView(
                    job.id(),
                    task,
                    paused.contains(task) ? TaskState.PAUSED : attempt == null ? restingState(task) : TaskState.RUNNING,
                    attempt,
                    job.tasks().skips().isEmpty() ? null : skipReason(task)));
        }
        return page;
    }

    private @Nullable String skipReason(int task) {
        return job.tasks().skips().entrySet().stream()
                .filter(skip -> skip.getValue().contains(task))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse(null);
    }

    /** The attempts that are under way, by task. */
    public Map<Integer, Attempt> running() {
        Map<Integer, Attempt> running = new HashMap<>();
        for (Share share : shares) {
            share.started()
                    .forEach((task, startedAt) -> running.put(
                            task,
                            Attempt.unmeasured(
                                    task,
                                    job.tasks().attempt(task),
                                    job.tasks().gang(task).stream().findFirst().orElse(share.runner(task)),
                                    TaskState.RUNNING,
                                    null,
                                    null,
                                    startedAt)));
        }
        return running;
    }

    /** The tasks in a state, or all. The result must not be changed. */
    public RoaringBitmap select(@Nullable TaskState state, Set<Integer> running) {
        if (state == null) {
            return job.tasks().all();
        }
        if (state.ended()) {
            return job.tasks().ended(state);
        }
        RoaringBitmap started = new RoaringBitmap();
        running.forEach(started::add);
        return state == TaskState.PAUSED
                ? job.paused()
                : RoaringBitmap.andNot(
                        state == TaskState.RUNNING
                                ? started
                                : RoaringBitmap.andNot(job.tasks().unfinished(), started),
                        job.paused());
    }

    /** The tasks that have started and were not cancelled: all, or just this one. */
    public RoaringBitmap movable(@Nullable Integer task) {
        RoaringBitmap started = new RoaringBitmap();
        running().keySet().forEach(started::add);
        return RoaringBitmap.andNot(Lifecycle.select(started, task), job.tasks().stopping());
    }

    private TaskState restingState(int task) {
        for (TaskState state : TaskState.values()) {
            if (state.ended() && job.tasks().ended(state).contains(task)) {
                return state;
            }
        }
        return TaskState.WAITING;
    }
}
