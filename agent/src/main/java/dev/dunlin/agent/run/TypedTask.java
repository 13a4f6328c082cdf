package dev.dunlin.agent.run;

import static java.util.Objects.requireNonNull;

import dev.dunlin.agent.work.Ticket;
import dev.dunlin.agent.worker.WorkerWire;
import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.protocol.wire.Values;
import java.io.IOException;

/** What a task of an uploaded type adds to its {@link BatchRun}: its call, its notes, and the orders for its hooks. */
final class TypedTask {
    private final RunningJob job;
    private final Ticket ticket;
    private final WorkerWire.Call call;
    private final Notes notes;
    private final Preparation.Setup setup;
    private boolean paused;

    TypedTask(RunningJob job, Ticket ticket, Slot slot, WorkerWire.Call call, Preparation.Setup setup) {
        this.job = job;
        this.ticket = ticket;
        this.call = call;
        this.setup = setup;
        notes = new Notes(job, call.type(), ticket, slot);
    }

    byte[] call() throws IOException {
        return Values.write(call, _ -> {});
    }

    Notes notes() {
        return notes;
    }

    /** A JVM cannot change its directory, nor the environment that holds the token of an open job's attempt. */
    boolean ownsWorker() {
        return setup.inScratch() || job.options().open();
    }

    /** Returns whether the task is paused by its hook. */
    boolean tend(Worker worker) {
        notes.tend();
        if (call.type().pausable() && ticket.paused() != paused) {
            paused = !paused;
            worker.tell(paused ? WorkerWire.Order.PAUSE : WorkerWire.Order.RESUME, 0);
        }
        return paused;
    }

    WorkerWire.Order stopOrder() {
        return switch (requireNonNull(ticket.stop())) {
            case RESCHEDULED, PREEMPTED, LOST -> WorkerWire.Order.MOVE;
            default -> WorkerWire.Order.INTERRUPT;
        };
    }

    /** For an attempt that was not stopped. */
    Attempt finish(Recording recording, WorkerWire.Done done, Recording.Usage usage) {
        if (done.cause() == Cause.RESCHEDULED) {
            return job.options().neverRerun()
                    ? recording.finish(
                            Cause.EXCEPTION, null, "Its job must never run a task again. " + done.message(), usage)
                    : recording.finish(Cause.RESCHEDULED, null, done.message(), usage);
        }
        String fault = setup.collect(recording, notes::outputs);
        if (fault != null && ticket.stop() != null) {
            return recording.stopped(null, usage);
        }
        return fault != null && done.cause() == null
                ? recording.finish(Cause.EXCEPTION, null, fault, usage)
                : recording.finish(
                        done.cause(), null, fault == null ? done.message() : fault + " " + done.message(), usage);
    }
}
