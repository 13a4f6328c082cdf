package dev.dunlin.server.jobs;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Counts;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobUpdate;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.store.History;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * One reader of one job's updates. A reader that keeps up gets them straight from the commit. A slow one never holds
 * the engine up: its updates queue to a bound, and past that it reads them from the store at its own pace.
 */
public final class Watch implements AutoCloseable {
    private static final long QUEUED_BYTES = 4 << 20;

    public interface Sink {
        /** Sends the update if that needs no waiting. */
        boolean offer(JobUpdate update);

        void send(JobUpdate update) throws IOException;

        /** The watch has ended, and not by being closed. */
        void failed(DunlinException reason);
    }

    private final long job;
    private final Sink sink;
    private final Engine engine;
    private final History history;
    private final Consumer<Watch> onClose;
    private final Queue<JobUpdate> queue = new ArrayDeque<>();
    private long queuedBytes;
    private volatile long cursor;
    private boolean behind = true;
    private boolean pumping;
    private volatile boolean closed;

    Watch(long job, long cursor, Sink sink, Engine engine, History history, Consumer<Watch> onClose) {
        this.job = job;
        this.cursor = cursor;
        this.sink = sink;
        this.engine = engine;
        this.history = history;
        this.onClose = onClose;
    }

    long job() {
        return job;
    }

    synchronized void offer(JobUpdate update) {
        long bytes = weight(update);
        if (behind || queuedBytes + bytes > QUEUED_BYTES) {
            fallBehind();
        } else if (!pumping && sink.offer(update)) {
            cursor = update.cursor();
        } else {
            queue.add(update);
            queuedBytes += bytes;
            startPump();
        }
    }

    private static long weight(JobUpdate update) {
        long bytes = 256;
        for (Attempt attempt : update.attempts()) {
            bytes += attempt.weight();
        }
        return bytes;
    }

    synchronized void fallBehind() {
        behind = true;
        queue.clear();
        queuedBytes = 0;
        startPump();
    }

    private void startPump() {
        if (!pumping && !closed) {
            pumping = true;
            Thread.ofVirtual().name("dunlin-watch").start(this::pump);
        }
    }

    private void pump() {
        try {
            while (!closed) {
                JobUpdate next;
                synchronized (this) {
                    next = queue.poll();
                    if (next == null && !behind) {
                        pumping = false;
                        return;
                    }
                    queuedBytes -= next == null ? 0 : weight(next);
                }
                if (next == null) {
                    catchUp();
                } else {
                    send(next);
                }
            }
        } catch (IOException | RuntimeException e) {
            close();
            sink.failed(
                    e instanceof DunlinException reason
                            ? reason
                            : new DunlinException(
                                    DunlinException.Code.UNAVAILABLE, "The job's updates broke off: " + e, e));
        }
    }

    private void catchUp() throws IOException {
        // This runs between two rounds, so every update is either in the store by that cursor, or queued after it.
        JobUpdate present = engine.query(round -> {
            Counts counts = round.status(round.want(job)).counts();
            synchronized (this) {
                behind = false;
            }
            return new JobUpdate(job, round.store().cursor(), List.of(), List.of(), counts);
        });
        while (!closed) {
            JobUpdate page = cursor < present.cursor() ? history.page(job, cursor, present.cursor()) : present;
            if (page.cursor() == present.cursor()) {
                send(new JobUpdate(job, page.cursor(), page.attempts(), page.dropped(), present.counts()));
                return;
            }
            send(page);
        }
    }

    private void send(JobUpdate update) throws IOException {
        sink.send(update);
        cursor = update.cursor();
    }

    @Override
    public void close() {
        closed = true;
        onClose.accept(this);
    }
}
