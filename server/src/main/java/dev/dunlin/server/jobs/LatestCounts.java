package dev.dunlin.server.jobs;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.dunlin.api.Counts;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobUpdate;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps only the newest counts of a job for one reader. A chain commits once for each task, and a reader that acted on every
 * commit would cost more than the tasks do.
 */
public final class LatestCounts implements Watch.Sink {
    private @Nullable JobUpdate latest;
    private @Nullable DunlinException failure;
    private boolean finished;

    /** An open job may run again, but its reader is still told that it has finished. */
    @Override
    public synchronized boolean offer(JobUpdate update) {
        Counts counts = update.counts();
        if (counts != null && !finished) {
            finished = counts.finished();
            if (latest == null || finished) {
                notifyAll();
            }
            latest = new JobUpdate(update.job(), update.cursor(), List.of(), List.of(), counts);
        }
        return true;
    }

    @Override
    public void send(JobUpdate update) {
        offer(update);
    }

    @Override
    public synchronized void failed(DunlinException reason) {
        failure = reason;
        notifyAll();
    }

    /**
     * Null if there was no news within the patience.
     *
     * @param pause lets news gather for this long first, unless the job finishes
     */
    public synchronized @Nullable JobUpdate take(Duration pause, Duration patience) throws InterruptedException {
        await(pause, () -> finished);
        await(patience, () -> latest != null);
        if (latest == null && failure != null) {
            throw failure;
        }
        JobUpdate taken = latest;
        latest = null;
        return taken;
    }

    private void await(Duration longest, BooleanSupplier done) throws InterruptedException {
        long deadline = System.nanoTime() + longest.toNanos();
        while (!done.getAsBoolean() && failure == null && deadline - System.nanoTime() > 0) {
            NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
    }
}
