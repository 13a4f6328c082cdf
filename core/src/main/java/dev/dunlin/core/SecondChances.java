package dev.dunlin.core;

import dev.dunlin.core.dispatch.Dispatcher;
import dev.dunlin.core.job.Change;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.JobTerms;
import dev.dunlin.core.job.Jobs;
import dev.dunlin.core.job.Tasks;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tasks that wait for their turn, and not for a time.
 *
 * <p>One that was there each time an agent died may be what kills them. Such suspects run one at a time in the whole
 * pool, so that a task which merely ran beside the culprit is not counted along to the end.
 *
 * <p>One that ran out of memory may be allowed more. All tasks of a job have the same needs, so it waits until the
 * others have ended.
 */
final class SecondChances {
    /** A suspect that no agent takes must not hold up the others for ever. */
    private static final long TURN_MILLIS = 60_000;

    private record Turn(Job job, int task, long sinceMillis) {}

    private final Jobs jobs;
    private final Dispatcher dispatcher;
    private final SequencedSet<Job> withSuspects = new LinkedHashSet<>();
    private @Nullable Turn turn;

    SecondChances(Jobs jobs, Dispatcher dispatcher) {
        this.jobs = jobs;
        this.dispatcher = dispatcher;
    }

    void review(long now) {
        for (Job job : jobs.touched()) {
            if (job.waits(Tasks.SUSPECTED)) {
                withSuspects.add(job);
            }
            if (job.waits(Tasks.OUTGROWN)
                    && job.readyCount() + job.heldCount() == 0
                    && job.nextBackoffEnd() == Long.MAX_VALUE
                    && !job.waits(Tasks.SUSPECTED)) {
                grow(job, now);
            }
        }
        while (!withSuspects.isEmpty() && (turn == null || isOver(turn, now))) {
            Job job = withSuspects.removeFirst();
            if (job.waits(Tasks.SUSPECTED)) {
                turn = new Turn(job, release(job, Tasks.SUSPECTED, 1).first(), now);
                withSuspects.add(job);
            }
        }
    }

    private static boolean isOver(Turn turn, long now) {
        Tasks tasks = turn.job().tasks();
        return tasks.ready().contains(turn.task())
                ? now - turn.sinceMillis() > TURN_MILLIS
                : tasks.holders().stream().noneMatch(agent -> tasks.held(agent).contains(turn.task()));
    }

    private void grow(Job job, long now) {
        JobTerms terms = job.terms();
        dispatcher.withdraw(job, now);
        jobs.record(
                job,
                new Change.Updated(
                        terms.withMemory(Math.min(2 * terms.task().needs().memoryBytes(), terms.maxMemoryBytes()))));
        release(job, Tasks.OUTGROWN, Integer.MAX_VALUE);
    }

    private RoaringBitmap release(Job job, long waitingFor, int most) {
        RoaringBitmap tasks = job.tasks().delayed(waitingFor).limit(most);
        jobs.record(job, new Change.Released(tasks));
        dispatcher.workArrived(job);
        return tasks;
    }
}
