package dev.dunlin.api.task;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Limits;
import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** Takes one attempt through its hooks. A worker and {@link TaskHarness} both use it; the author of a type need not. */
public final class TaskRun implements TaskContext {
    /** Where the attempt's reports go. */
    public interface Host {
        void log(String line);

        void progress(Progress progress);

        void output(String name, String value);

        void checkpoint(byte[] state);
    }

    public record Numbers(long job, int task, int attempt) implements Serializable {}

    public enum Ending {
        SUCCEEDED,
        FAILED,
        STOPPED,
        RESCHEDULED
    }

    /** @param error why it failed, or why it asked to be rescheduled */
    public record Outcome(Ending ending, @Nullable Throwable error) {}

    /** An error, so that it passes a task's own {@code catch (Exception e)}. */
    private static final class Leaving extends Error {
        private static final long serialVersionUID = 1;

        Leaving(String reason) {
            super(reason, null, false, false);
        }
    }

    private interface Hook {
        void call(Task task) throws Exception;
    }

    private final TaskType type;
    private final Numbers numbers;
    private final Map<String, String> parameters;
    private final Host host;
    private final Map<String, String> outputs = new ConcurrentHashMap<>();
    private volatile byte @Nullable [] checkpoint;
    private volatile boolean stopped;
    private volatile CountDownLatch resumed = new CountDownLatch(0);

    // Guarded by this, which a hook from outside holds, so that the attempt does not end under it.
    private @Nullable Task running;
    private @Nullable Thread runner;

    public TaskRun(TaskType type, Numbers numbers, Map<String, String> given, byte @Nullable [] checkpoint, Host host) {
        this.type = type;
        this.numbers = numbers;
        this.checkpoint = checkpoint;
        this.host = host;
        parameters = Collections.unmodifiableMap(type.check(given));
    }

    /** Runs on the calling thread. */
    public Outcome run(Task task) {
        Throwable error = null;
        try {
            try {
                begin();
                task.onStart(this);
                started(task);
                task.run(this);
            } finally {
                end();
            }
            if (!stopped) {
                task.onCompletion(this);
                checkOutputs();
            }
        } catch (Throwable thrown) {
            error = thrown;
        }
        return stopped ? new Outcome(Ending.STOPPED, null) : conclude(task, error);
    }

    private synchronized void begin() throws InterruptedException {
        checkNotStopped();
        runner = Thread.currentThread();
    }

    private void checkNotStopped() throws InterruptedException {
        if (stopped) {
            throw new InterruptedException("The attempt was stopped.");
        }
    }

    /** Only from here on does the task hear from outside. */
    private synchronized void started(Task task) throws InterruptedException {
        checkNotStopped();
        running = task;
        if (resumed.getCount() > 0) {
            tell(paused -> paused.onPause(this));
        }
    }

    private synchronized void end() {
        running = null;
        runner = null;
        Thread.interrupted();
    }

    private void checkOutputs() {
        for (Parameter output : type.outputs()) {
            if (!outputs.containsKey(output.name())) {
                throw new IllegalStateException("It has not set its output '" + output.name() + "'.");
            }
        }
    }

    private Outcome conclude(Task task, @Nullable Throwable error) {
        if (error == null) {
            return new Outcome(Ending.SUCCEEDED, null);
        }
        if (error instanceof Leaving) {
            tell(task, leaving -> leaving.onReschedule(this));
            return new Outcome(Ending.RESCHEDULED, error);
        }
        tell(task, failed -> failed.onError(this, error));
        return new Outcome(Ending.FAILED, error);
    }

    /** @param moving whether another attempt is to follow elsewhere */
    public synchronized void stop(boolean moving) {
        if (!stopped) {
            stopped = true;
            if (moving) {
                tell(task -> task.onReschedule(this));
            }
            tell(task -> task.onStop(this));
            if (runner != null) {
                runner.interrupt();
            }
        }
    }

    public synchronized void pause() {
        if (!type.pausable()) {
            throw badInput("The type " + type.label() + " does not support pausing.");
        }
        if (resumed.getCount() == 0) {
            resumed = new CountDownLatch(1);
            tell(task -> task.onPause(this));
        }
    }

    public synchronized void resume() {
        if (resumed.getCount() > 0) {
            tell(task -> task.onResume(this));
            resumed.countDown();
        }
    }

    private void tell(Hook hook) {
        if (running != null) {
            tell(running, hook);
        }
    }

    /** These hooks only hear of what is decided, so their failure changes nothing. */
    private void tell(Task task, Hook hook) {
        try {
            hook.call(task);
        } catch (Throwable thrown) {
            log("A hook failed: " + thrown);
        }
    }

    @Override
    public long job() {
        return numbers.job();
    }

    @Override
    public int task() {
        return numbers.task();
    }

    @Override
    public int attempt() {
        return numbers.attempt();
    }

    @Override
    public Map<String, String> parameters() {
        return parameters;
    }

    @Override
    public void log(String line) {
        host.log(line);
    }

    @Override
    public void progress(double fraction, String note) {
        host.progress(new Progress(fraction, note));
    }

    @Override
    public void output(String name, Object value) {
        String text = value.toString();
        synchronized (outputs) {
            type.checkOutput(name, text, outputs);
            host.output(name, text);
            outputs.put(name, text);
        }
    }

    @Override
    public Optional<byte[]> checkpoint() {
        return Optional.ofNullable(checkpoint).map(byte[]::clone);
    }

    @Override
    public void saveCheckpoint(byte[] state) {
        Limits.checkBytes("The checkpoint", state.length, Limits.CHECKPOINT_BYTES);
        byte[] copy = state.clone();
        host.checkpoint(copy);
        checkpoint = copy;
    }

    @Override
    public void awaitResume() throws InterruptedException {
        checkNotStopped();
        resumed.await();
    }

    @Override
    public void reschedule(String reason) {
        if (attempt() >= Limits.SELF_RESCHEDULED_ATTEMPTS) {
            throw new IllegalStateException(
                    "It asks to be rescheduled after " + attempt() + " attempts, which is the most: " + reason);
        }
        throw new Leaving(reason);
    }
}
