package dev.dunlin.agent.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Cause;
import dev.dunlin.api.Channel;
import dev.dunlin.api.task.Progress;
import dev.dunlin.api.task.Task;
import dev.dunlin.api.task.TaskRun;
import dev.dunlin.protocol.wire.Values;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** An attempt of an uploaded type, inside the worker. */
final class TypedAttempt implements TaskRun.Host {
    /** Hooks are the user's code and may hang, so they stay off the thread that hears the agent. */
    private static final Executor HOOKS = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("dunlin-hooks").daemon().factory());

    private final Reporter reporter;
    private final String className;
    private final TaskRun run;

    /** A thread that the task leaves behind must not report for the worker's next one. Guarded by this. */
    private boolean over;

    /** @param input a serialised {@link WorkerWire.Call} */
    TypedAttempt(byte[] input, Reporter reporter) throws IOException {
        this.reporter = reporter;
        WorkerWire.Call call;
        try {
            call = (WorkerWire.Call) requireNonNull(Values.read(input, TypedAttempt.class.getClassLoader()));
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
        className = requireNonNull(call.type().className());
        run = new TaskRun(call.type(), call.numbers(), call.parameters(), call.checkpoint(), this);
    }

    /** It has no result, since its outputs have gone ahead as notes. */
    Invoker.Outcome invoke(ClassLoader loader) {
        Thread.currentThread().setContextClassLoader(loader);
        Invoker.Outcome outcome = attempt(loader);
        synchronized (this) {
            over = true;
        }
        return new Invoker.Outcome(outcome.cause(), outcome.message(), new byte[0]);
    }

    private Invoker.Outcome attempt(ClassLoader loader) {
        Task task;
        try {
            task = Class.forName(className, true, loader)
                    .asSubclass(Task.class)
                    .getConstructor()
                    .newInstance();
        } catch (Throwable unusable) {
            return Invoker.failure(
                    Cause.LAUNCH,
                    "Its class " + className + " cannot be made a Task: ",
                    unusable instanceof InvocationTargetException
                            ? requireNonNullElse(unusable.getCause(), unusable)
                            : unusable);
        }
        TaskRun.Outcome outcome = run.run(task);
        return switch (outcome.ending()) {
            case SUCCEEDED, STOPPED -> new Invoker.Outcome(null, null, new byte[0]); // the worker knows of a stop
            case FAILED -> Invoker.failure(Cause.EXCEPTION, "", requireNonNull(outcome.error()));
            case RESCHEDULED ->
                new Invoker.Outcome(
                        Cause.RESCHEDULED,
                        "It asked to be rescheduled: "
                                + requireNonNull(outcome.error()).getMessage(),
                        new byte[0]);
        };
    }

    void obey(WorkerWire.Order order) {
        HOOKS.execute(() -> {
            switch (order) {
                case PAUSE -> run.pause();
                case RESUME -> run.resume();
                case INTERRUPT, MOVE -> run.stop(order == WorkerWire.Order.MOVE);
                case GIVE_BACK -> throw new IllegalArgumentException("that order is for the batch");
            }
        });
    }

    @Override
    public synchronized void log(String line) {
        if (!over) {
            byte[] bytes = (line + "\n").getBytes(UTF_8);
            reporter.add(Channel.STDOUT, bytes, 0, bytes.length);
            reporter.flush();
        }
    }

    @Override
    public void progress(Progress progress) {
        note(WorkerWire.Topic.PROGRESS, (progress.fraction() + " " + progress.note()).getBytes(UTF_8));
    }

    @Override
    public void output(String name, String value) {
        note(WorkerWire.Topic.OUTPUT, (name + "=" + value).getBytes(UTF_8));
    }

    @Override
    public void checkpoint(byte[] state) {
        note(WorkerWire.Topic.CHECKPOINT, state);
    }

    private synchronized void note(WorkerWire.Topic topic, byte[] bytes) {
        int done = 0;
        for (boolean last = over; !last; done += WorkerWire.PIECE_BYTES) {
            last = bytes.length - done <= WorkerWire.PIECE_BYTES;
            reporter.add(new WorkerWire.Noted(
                    topic, last, ByteBuffer.wrap(bytes, done, last ? bytes.length - done : WorkerWire.PIECE_BYTES)));
        }
        reporter.flush();
    }
}
