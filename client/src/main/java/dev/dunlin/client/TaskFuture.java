package dev.dunlin.client;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The outcome of one task. Cancelling it cancels the task. */
public final class TaskFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final long jobId;
    private final int task;
    private final ClassLoader loader;
    private final IntConsumer onCancel;

    TaskFuture(long jobId, int task, ClassLoader loader, IntConsumer onCancel) {
        this.jobId = jobId;
        this.task = task;
        this.loader = loader;
        this.onCancel = onCancel;
    }

    public long jobId() {
        return jobId;
    }

    public int task() {
        return task;
    }

    /** What knows the classes of its result. */
    ClassLoader loader() {
        return loader;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean first = completeExceptionally(new CancellationException());
        if (first) {
            onCancel.accept(task);
        }
        return first || isCancelled();
    }
}
