package dev.dunlin.api.task;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Runs a task without a pool, through the same hooks and checks. Each run is the task's next attempt. */
public final class TaskHarness {
    private final TaskType type;
    private final Map<String, String> parameters = new LinkedHashMap<>();
    private final Map<String, String> outputs = new ConcurrentHashMap<>();
    private final List<String> log = new CopyOnWriteArrayList<>();
    private volatile @Nullable Progress progress;
    private volatile byte @Nullable [] checkpoint;
    private volatile @Nullable TaskRun run;
    private int attempts;

    public TaskHarness(TaskType type) {
        this.type = type;
    }

    /** For the type that a descriptor on the class path declares with this class. */
    public static TaskHarness of(Class<? extends Task> code) throws IOException {
        for (URL descriptor : Collections.list(code.getClassLoader().getResources(Descriptor.PATH))) {
            try (InputStream content = descriptor.openStream()) {
                for (TaskType type : Descriptor.read(content, null)) {
                    if (code.getName().equals(type.className())) {
                        return new TaskHarness(type);
                    }
                }
            }
        }
        throw badInput("No " + Descriptor.PATH + " on the class path declares " + code.getName() + ".");
    }

    public TaskHarness set(String parameter, Object value) {
        parameters.put(parameter, value.toString());
        return this;
    }

    /** Runs an attempt to its end on this thread. */
    public TaskRun.Outcome run(Task task) {
        return next().run(task);
    }

    /** Runs an attempt on a new thread, so that the test can pause or stop it. */
    public CompletableFuture<TaskRun.Outcome> start(Task task) {
        TaskRun attempt = next();
        return CompletableFuture.supplyAsync(() -> attempt.run(task), body -> new Thread(body).start());
    }

    private TaskRun next() {
        outputs.clear();
        log.clear();
        progress = null;
        TaskRun attempt =
                new TaskRun(type, new TaskRun.Numbers(1, 1, ++attempts), parameters, checkpoint, new TaskRun.Host() {
                    @Override
                    public void log(String line) {
                        log.add(line);
                    }

                    @Override
                    public void progress(Progress latest) {
                        progress = latest;
                    }

                    @Override
                    public void output(String name, String value) {
                        outputs.put(name, value);
                    }

                    @Override
                    public void checkpoint(byte[] state) {
                        checkpoint = state;
                    }
                });
        run = attempt;
        return attempt;
    }

    private TaskRun started() {
        return requireNonNull(run, "No attempt has been started.");
    }

    public void pause() {
        started().pause();
    }

    public void resume() {
        started().resume();
    }

    public void stop() {
        started().stop(false);
    }

    public void reschedule() {
        started().stop(true);
    }

    /** Of the latest attempt, as are the log and the progress. */
    public Map<String, String> outputs() {
        return Map.copyOf(outputs);
    }

    public List<String> log() {
        return List.copyOf(log);
    }

    public Optional<Progress> progress() {
        return Optional.ofNullable(progress);
    }

    public Optional<byte[]> checkpoint() {
        return Optional.ofNullable(checkpoint);
    }
}
