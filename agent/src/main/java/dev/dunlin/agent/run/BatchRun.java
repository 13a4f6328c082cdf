package dev.dunlin.agent.run;

import static java.util.Objects.requireNonNull;

import dev.dunlin.agent.process.Child;
import dev.dunlin.agent.work.Ticket;
import dev.dunlin.agent.worker.WorkerWire;
import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.Channel;
import dev.dunlin.api.Units;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows one batch through a worker. No report is lost with a worker, so if it dies, the first task
 * without a report is the one to blame, and those after it have not started.
 */
final class BatchRun {
    /** The clocks of worker and agent differ by less over a task that was never paused. */
    private static final long PAUSE_MICROS = 250_000;

    private static final int PAUSE_MILLIS = 20;

    /** After this, tasks that have not started are taken back, so that a slow one does not hold them up. */
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    /** How long a kill waits for the worker to say which task it is at. */
    private static final long ANSWER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final RunningJob job;
    private final Slot slot;
    private final Worker worker;
    private final Workers workers;
    private final @Nullable TypedTask typed;

    private final long beganAtNanos = System.nanoTime();
    private final List<Attempt> ended = new ArrayList<>();
    private List<Ticket> tickets;
    private int position;
    private Recording current;
    private boolean askedBack;
    private long killAtNanos = Long.MAX_VALUE;
    private boolean killed;
    private boolean spoilt;

    /** @param typed null unless the one ticket is of an uploaded type */
    BatchRun(
            RunningJob job,
            Slot slot,
            Worker worker,
            Workers workers,
            List<Ticket> tickets,
            @Nullable TypedTask typed) {
        this.typed = typed;
        this.job = job;
        this.slot = slot;
        this.worker = worker;
        this.workers = workers;
        this.tickets = tickets;

        current = begin();
    }

    private Recording begin() {
        Recording recording = new Recording(job, tickets.get(position), slot);
        recording.start(job.lease().nanos());
        return recording;
    }

    /** Returns how many tasks it ran, which is at least one. The worker is then released or closed. */
    int run() {
        try {
            worker.send(job, tickets, typed == null ? null : typed.call());
            follow();
        } catch (IOException gone) {
            ended.add(bury());
            keepOnly(++position);
            spoilt = true;
        }
        // The worker must be free before the server hears, or the next task would start a new one.
        if (spoilt || worker.hold().pause(false) || killed() || (typed != null && typed.ownsWorker())) {
            worker.close();
        } else {
            worker.hold().serve(List.of());
            workers.release(worker);
        }
        if (typed != null && ended.getLast().cause() != null) {
            typed.notes().sendLast();
        }
        slot.ended(ended);
        return position;
    }

    private boolean killed() {
        return killed || worker.hold().killed();
    }

    private void follow() throws IOException {
        boolean busy = false;
        while (position < tickets.size()) {

            if (!slot.awaitRoom(PAUSE_MILLIS)) {
                tend();
                continue;
            }
            worker.receive(busy ? 0 : PAUSE_MILLIS);
            // What native code and subprocesses write goes around the worker's reports, through its own pipes.
            busy = false;
            for (int reads = 0; reads < 16 && worker.child().await(0, current); reads++) {
                busy = true;
            }
            for (WorkerWire.Report report; position < tickets.size() && (report = worker.nextReport()) != null; ) {
                handle(report);
                busy |= report instanceof WorkerWire.Wrote wrote
                        && wrote.bytes().limit() > 1024;
            }
            if (position < tickets.size()) {
                tend();
            }
        }
    }

    /** The worker runs a user's code, which must not be able to upset the agent's books. */
    private boolean possible(WorkerWire.Report report) {
        return switch (report) {
            case WorkerWire.Wrote wrote -> typed == null || wrote.channel() != Channel.RESULT;
            case WorkerWire.Noted _ -> typed != null;
            case WorkerWire.Kept(int count) -> count > position && count <= tickets.size();
            case WorkerWire.Done done ->
                switch (done.cause()) {
                    case null -> true;
                    case EXCEPTION, LAUNCH, MEMORY -> true;
                    case CANCELLED -> current.ticket().stop() != null;
                    case RESCHEDULED -> typed != null;
                    default -> false;
                };
        };
    }

    private void handle(WorkerWire.Report report) throws ProtocolException {
        if (!possible(report)) {
            throw new ProtocolException("a report that cannot be true");
        }
        switch (report) {
            case WorkerWire.Wrote(Channel channel, ByteBuffer bytes) -> current.write(channel, bytes);
            case WorkerWire.Noted noted -> requireNonNull(typed).notes().add(noted);
            case WorkerWire.Kept(int count) -> keepOnly(count);
            case WorkerWire.Done done -> {
                // The worker's own figure is the more exact, but includes any time for which the task was paused.
                long ownMicros = done.durationMicros();
                boolean paused = ownMicros > PAUSE_MICROS && ownMicros - current.elapsedMicros() > PAUSE_MICROS;
                var usage = new Recording.Usage(
                        typed == null && !paused ? ownMicros : current.elapsedMicros(),
                        done.cpuMicros(),
                        worker.peakMemoryBytes());
                current.ticket().markStarted(done.startedAtMillis());
                ended.add(
                        done.cause() == Cause.CANCELLED
                                ? current.stopped(null, usage)
                                : typed == null
                                        ? current.finish(done.cause(), null, done.message(), usage)
                                        : typed.finish(current, done, usage));
                // After running out of memory, a JVM may have lost threads or half-initialised classes.
                spoilt |= done.cause() == Cause.MEMORY;
                killAtNanos = Long.MAX_VALUE;
                if (++position < tickets.size()) {
                    current = begin();
                }
            }
        }
    }

    private void keepOnly(int count) {
        List<Ticket> unstarted = tickets.subList(count, tickets.size());
        tickets = tickets.subList(0, count);
        if (!unstarted.isEmpty()) {
            slot.putBack(unstarted);
        }
    }

    private void tend() {
        long now = System.nanoTime();
        boolean mayGoOn = current.tend();
        boolean pausedByHook = typed != null && typed.tend(worker);
        current.setPaused(worker.hold().pause(current.ticket(), false) || pausedByHook);
        boolean slow = now - beganAtNanos > PATIENCE_NANOS;
        if (slow && !ended.isEmpty()) {
            slot.ended(List.copyOf(ended));
            ended.clear();
        }
        if (!askedBack && (slow || !mayGoOn) && position + 1 < tickets.size()) {
            askedBack = true;
            worker.tell(WorkerWire.Order.GIVE_BACK, position);
        }
        if (!mayGoOn && killAtNanos == Long.MAX_VALUE) {
            killAtNanos = now + TimeUnit.MILLISECONDS.toNanos(job.options().graceMillis());
            worker.tell(typed == null ? WorkerWire.Order.INTERRUPT : typed.stopOrder(), position);
        }
        // Reports come late, so unless this task is the last, the worker may be at another by now.
        boolean last = position + 1 == tickets.size();
        if (now >= killAtNanos && (last || now - killAtNanos >= ANSWER_NANOS)) {
            killed = true;
            // Reports that are already on their way are still read, up to the end of the stream.
            worker.child().signal(true);
        }
    }

    private Attempt bury() {
        Child child = worker.child();
        for (int pauses = 0; child.exit() == null && pauses < 100; pauses++) {
            child.await(PAUSE_MILLIS, current);
        }
        worker.hold().stop(0, current);
        Child.Exit exit = requireNonNull(child.exit());
        var usage = new Recording.Usage(current.elapsedMicros(), 0, child.peakMemoryBytes());
        if (current.ticket().stop() != null) {
            return current.stopped(null, usage);
        }
        if (killed()) {
            return current.finish(Cause.LOST, null, "Its JVM was killed to stop another task.", usage);
        }
        return exit.code() == WorkerWire.OUT_OF_MEMORY_STATUS
                ? current.finish(
                        Cause.MEMORY,
                        null,
                        "It ran out of memory, with a heap of "
                                + Units.formatBytes(worker.kind().heapBytes()) + ".",
                        usage)
                : current.finish(Cause.EXIT, exit.code(), "Its JVM " + exit.describe() + ".", usage);
    }
}
