package dev.dunlin.client;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The outcome of one task. Cancelling it cancels the task. */
public final class TaskFuture<T extends @Nullable Object> extends CompletableFuture<T> {

    private final long jobId;
    private final int task;
    private final ClassLoader loader;
    private final IntConsumer onCancel;
    private volatile @Nullable CompletableFuture<Runnable> waiter;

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

    /** Lets a thread that is blocked on this future run its completion, which saves waking a second one for that. */
    boolean handToWaiter(Runnable completion) {
        CompletableFuture<Runnable> blocked = waiter;
        return blocked != null && blocked.complete(completion);
    }

    @Override
    public T join() {
        if (!isDone()) {
            announceWaiter().join().run();
        }
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        if (!isDone()) {
            CompletableFuture<Runnable> handed = announceWaiter();
            try {
                handed.get();
            } finally {
                handed.complete(() -> {}); // an interrupted thread withdraws, unless it was just handed the completion
                handed.join().run();
            }
        }
        return super.get();
    }

    private CompletableFuture<Runnable> announceWaiter() {
        CompletableFuture<Runnable> handed = new CompletableFuture<>();
        var unused = whenComplete((value, failure) -> handed.complete(() -> {}));
        waiter = handed;
        return handed;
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
