package dev.dunlin.core;

import dev.dunlin.api.Counts;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.TaskState;
import dev.dunlin.core.job.Tasks;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;

/** Answers questions about the tasks of a job, be it one sweep or a workflow, in memory or in the store. */
public record JobListing(long id, Counts counts, Parts parts) {
    public interface Parts {
        /** The job's steps in the order of their tasks, from the one that may have this task. Read as they are needed. */
        Iterator<JobView> from(int task);
    }

    /** See {@link dev.dunlin.api.Outcomes}. */
    public record Page(List<Integer> tasks, @Nullable Integer next, boolean blocked) {}

    public static JobListing of(JobView whole) {
        return new JobListing(
                whole.job().id(), whole.counts(), _ -> List.of(whole).iterator());
    }

    public JobView.TaskView task(int task) {
        return tasks(task, 1, null).stream()
                .filter(found -> found.task() == task)
                .findFirst()
                .orElseThrow(() -> DunlinException.notFound("Job " + id + " has no task " + task + "."));
    }

    /** Up to {@code limit} tasks, from {@code first} on; if a state is given, only those in it. */
    public List<JobView.TaskView> tasks(int first, int limit, @Nullable TaskState state) {
        List<JobView.TaskView> page = new ArrayList<>();
        long most = state == null ? limit : Math.min(limit, counts.of(state));
        for (Iterator<JobView> each = parts.from(first); page.size() < most && each.hasNext(); ) {
            page.addAll(each.next().tasks(first, limit - page.size(), state));
        }
        return page;
    }

    /** The tasks that have had an attempt, from {@code first} on, and if asked only up to one that has not ended. */
    public Page attempted(int first, int limit, boolean stopAtUnfinished) {
        List<Integer> page = new ArrayList<>();
        for (Iterator<JobView> each = parts.from(first); each.hasNext(); ) {
            Tasks part = each.next().job().tasks();
            long unfinished = stopAtUnfinished ? part.unfinished().nextValue(first) : -1;
            PeekableIntIterator tasks = part.attempted().getIntIterator();
            tasks.advanceIfNeeded(first);
            while (tasks.hasNext() && (unfinished < 0 || tasks.peekNext() < unfinished)) {
                if (page.size() == limit) {
                    return new Page(page, tasks.peekNext(), false);
                }
                page.add(tasks.next());
            }
            if (unfinished >= 0) {
                return new Page(page, (int) unfinished, true);
            }
        }
        return new Page(page, null, false);
    }
}
