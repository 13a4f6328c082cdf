package dev.dunlin.core;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.TaskState;
import dev.dunlin.core.dispatch.Dispatcher;
import dev.dunlin.core.fleet.Effect;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.job.Change;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.job.Jobs;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.ToAgent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Moves tasks between states: on an agent's report, a user's wish or the passing of time. */
final class Lifecycle {
    private static final long FIRST_BACKOFF_MILLIS = 1000;
    private static final long LONGEST_BACKOFF_MILLIS = 60_000;

    /** Back-offs end on multiples of this, so that tasks which fail together share one record. */
    private static final long BACKOFF_GRAIN_MILLIS = 250;

    /** Where attempts leave their tasks. Those with the same fate become one change. */
    private record Fate(TaskState state, boolean failed, long notBeforeMillis) {
        static final Fate SUCCEEDED = new Fate(TaskState.SUCCEEDED, false, 0);
    }

    private final Jobs jobs;
    private final Fleet fleet;
    private final Dispatcher dispatcher;
    private final Consumer<Effect> effects;

    Lifecycle(Jobs jobs, Fleet fleet, Dispatcher dispatcher, Consumer<Effect> effects) {
        this.jobs = jobs;
        this.fleet = fleet;
        this.dispatcher = dispatcher;
        this.effects = effects;
    }

    void started(Share share, FromAgent.Started started) {
        if (share.holds(started.task(), started.attempt())) {
            share.started().put(started.task(), started.atMillis());
            jobs.touch(share.job());
        }
    }

    /** Reports of attempts that the agent no longer holds are repeats or stale, and change nothing. */
    void ended(Share share, List<Attempt> attempts, long now) {
        Job job = share.job();
        RoaringBitmap unreported = share.held().clone();
        RoaringBitmap succeeded = new RoaringBitmap();
        Map<Fate, RoaringBitmap> fates = new LinkedHashMap<>();
        for (Attempt attempt : attempts) {
            int task = attempt.task();
            if (job.tasks().attempt(task) == attempt.attempt()
                    && unreported.contains(task)
                    && !succeeded.contains(task)) {
                Fate fate = fate(job, attempt, now);
                if (attempt.cause() == null) {
                    succeeded.add(task);
                } else {
                    unreported.remove(task);
                    fates.computeIfAbsent(fate, _ -> new RoaringBitmap()).add(task);
                }
                jobs.report(job, attempt.withTaskState(fate.state()));
            }
        }
        if (!succeeded.isEmpty()) {
            fates.put(Fate.SUCCEEDED, succeeded);
        }
        String agent = share.agent().name();
        fates.forEach((fate, tasks) -> {
            if (fate.state().ended()) {
                jobs.record(job, new Change.Ended(agent, tasks, fate.state()));
            } else {
                jobs.record(job, new Change.Requeued(agent, tasks, fate.failed(), fate.notBeforeMillis()));
                dispatcher.workArrived();
            }
        });
        fleet.shrink(share);
    }

    private static Fate fate(Job job, Attempt attempt, long now) {
        Cause cause = attempt.cause();
        if (cause == null) {
            return Fate.SUCCEEDED;
        }
        if (cause == Cause.CANCELLED || job.tasks().stopping().contains(attempt.task())) {
            return new Fate(TaskState.CANCELLED, false, 0);
        }
        if (cause == Cause.LOST) {
            return new Fate(TaskState.WAITING, false, 0);
        }
        int failures = job.tasks().failures(attempt.task());
        if (failures >= job.terms().retries()) {
            return new Fate(TaskState.FAILED, true, 0);
        }
        long backoff = Math.min(FIRST_BACKOFF_MILLIS << Math.min(failures, 16), LONGEST_BACKOFF_MILLIS);
        return new Fate(
                TaskState.WAITING, true, Math.ceilDiv(now + backoff, BACKOFF_GRAIN_MILLIS) * BACKOFF_GRAIN_MILLIS);
    }

    /** Takes back tasks that certainly never started. Their attempt numbers can be used again. */
    void returned(Share share, RoaringBitmap offered) {
        Job job = share.job();
        RoaringBitmap tasks = RoaringBitmap.and(offered, share.held());
        if (tasks.isEmpty()) {
            return;
        }
        RoaringBitmap cancelled = RoaringBitmap.and(tasks, job.tasks().stopping());
        jobs.record(job, new Change.Returned(share.agent().name(), tasks));
        drop(job, cancelled, TaskState.CANCELLED);
        fleet.shrink(share);
        dispatcher.workArrived();
    }

    /** Any of the share's tasks may have started, so each spends its attempt number: late reports are then stale. */
    void lost(Share share, String why, long now) {
        List<Attempt> attempts = new ArrayList<>();
        for (int task : share.held()) {
            attempts.add(Attempt.unmeasured(
                    task,
                    share.job().tasks().attempt(task),
                    share.agent().name(),
                    TaskState.WAITING,
                    Cause.LOST,
                    why,
                    share.started().getOrDefault(task, 0L)));
        }
        ended(share, attempts, now);
    }

    void cancel(Job job, @Nullable Integer task) {
        drop(job, select(job.tasks().unassigned(), task), TaskState.CANCELLED);
        for (Share share : fleet.shares(job)) {
            RoaringBitmap tasks =
                    RoaringBitmap.andNot(select(share.held(), task), job.tasks().stopping());
            if (!tasks.isEmpty()) {
                jobs.record(job, new Change.Stopping(tasks));
                stop(share, tasks);
            }
        }
    }

    /** An agent that is out of reach is told when it returns. */
    void stop(Share share, RoaringBitmap tasks) {
        if (share.agent().connected() && !tasks.isEmpty()) {
            effects.accept(new Effect(
                    share.agent().name(), new ToAgent.Stop(share.job().id(), tasks.toArray())));
        }
    }

    void retry(Job job, @Nullable Integer task, long now) {
        RoaringBitmap tasks = new RoaringBitmap();
        for (TaskState state : TaskState.values()) {
            if (state.ended() && state != TaskState.SUCCEEDED) {
                tasks.or(select(job.tasks().ended(state), task));
            }
        }
        if (!tasks.isEmpty()) {
            jobs.record(job, new Change.Revived(tasks, now));
            dispatcher.workArrived();
        }
    }

    private static RoaringBitmap select(RoaringBitmap tasks, @Nullable Integer task) {
        return task == null ? tasks : RoaringBitmap.and(tasks, RoaringBitmap.bitmapOf(task));
    }

    /** Ends back-offs, and expires what has not started in time. A task that waits for a retry did start. */
    void catchUp(Job job, long now) {
        if (job.nextBackoffEnd() <= now) {
            job.tasks().endBackoff(now);
            dispatcher.workArrived();
        }
        if (job.expiresAtMillis() <= now) {
            drop(job, RoaringBitmap.andNot(job.tasks().ready(), job.tasks().retrying()), TaskState.EXPIRED);
            dispatcher.recallAll(job, now);
        }
    }

    private void drop(Job job, RoaringBitmap tasks, TaskState state) {
        if (!tasks.isEmpty()) {
            jobs.record(job, new Change.Dropped(tasks, state));
        }
    }
}
