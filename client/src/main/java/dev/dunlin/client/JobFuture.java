package dev.dunlin.client;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The outcome of a whole job. Cancelling it cancels the job. */
public final class JobFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final long jobId;
    private final Runnable onCancel;

    JobFuture(long jobId, Runnable onCancel) {
        this.jobId = jobId;
        this.onCancel = onCancel;
    }

    /** For {@link Dunlin#job}, in this program or a later one. */
    public long jobId() {
        return jobId;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean first = completeExceptionally(new CancellationException());
        if (first) {
            onCancel.run();
        }
        return first || isCancelled();
    }
}
