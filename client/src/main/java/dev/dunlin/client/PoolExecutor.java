package dev.dunlin.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Options;
import dev.dunlin.api.RemoteCallable;
import dev.dunlin.api.RemoteRunnable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The pool as an {@link ExecutorService}. Tasks must be serialisable. A lambda is so only if its target type says so,
 * which this class's own {@code submit} methods do; through a plain {@code ExecutorService}, cast it to
 * {@link RemoteCallable}.
 */
public final class PoolExecutor implements ExecutorService {
    private final Session session;
    private final Options options;
    private final Set<TaskFuture<?>> unfinished = new HashSet<>();
    private boolean shutDown;

    PoolExecutor(Session session, Options options) {
        this.session = session;
        this.options = options;
    }

    public <T extends @Nullable Object> TaskFuture<T> submit(RemoteCallable<T> task) {
        return send(task);
    }

    public TaskFuture<?> submit(RemoteRunnable task) {
        return send(task);
    }

    @Override
    public <T> TaskFuture<T> submit(Callable<T> task) {
        return send(task);
    }

    @Override
    public TaskFuture<?> submit(Runnable task) {
        return send(task);
    }

    @Override
    public <T> Future<T> submit(Runnable task, T result) {
        TaskFuture<?> sent = send(task);
        CompletableFuture<T> mapped = sent.thenApply(ignored -> result);
        var unused = mapped.whenComplete((value, failure) -> sent.cancel(true));
        return mapped;
    }

    @Override
    public void execute(Runnable task) {
        var unused = send(task);
    }

    private <T extends @Nullable Object> TaskFuture<T> send(Object task) {
        if (!(requireNonNull(task) instanceof Serializable)) {
            throw new RejectedExecutionException("The task cannot travel to an agent, because "
                    + task.getClass().getName()
                    + " is not Serializable. Cast a lambda to RemoteCallable or RemoteRunnable, or declare the executor as"
                    + " a PoolExecutor, whose submit does that for you.");
        }
        TaskFuture<T> future;
        synchronized (this) {
            if (shutDown) {
                throw new RejectedExecutionException("The executor is shut down.");
            }
            future = session.submit(task, options);
            unfinished.add(future);
        }
        var unused = future.whenComplete((value, failure) -> finished(future));
        return future;
    }

    private synchronized void finished(TaskFuture<?> future) {
        unfinished.remove(future);
        if (isTerminated()) {
            notifyAll();
        }
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks) throws InterruptedException {
        return invokeAll(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }

    @Override
    public <T> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException {
        List<CompletableFuture<T>> futures = new ArrayList<>();
        try {
            tasks.forEach(task -> futures.add(submit(task)));
            allOf(futures).get(timeout, unit);
        } catch (ExecutionException | CancellationException | TimeoutException e) {
            // Each future tells its own outcome.
        } finally {
            futures.forEach(future -> future.cancel(true));
        }
        return List.copyOf(futures);
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks) throws InterruptedException, ExecutionException {
        try {
            return invokeAny(tasks, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new IllegalStateException("timed out after centuries", e);
        }
    }

    @Override
    public <T> T invokeAny(Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        if (tasks.isEmpty()) {
            throw new IllegalArgumentException("There are no tasks.");
        }
        CompletableFuture<T> first = new CompletableFuture<>();
        List<CompletableFuture<T>> futures = new ArrayList<>();
        try {
            tasks.forEach(task -> futures.add(submit(task)));
            var unused = allOf(futures.stream()
                            .map(future -> future.thenAccept(first::complete))
                            .toList())
                    .whenComplete((none, failure) ->
                            first.completeExceptionally(requireNonNullElse(failure, new IllegalStateException())));
            return first.get(timeout, unit);
        } finally {
            futures.forEach(future -> future.cancel(true));
        }
    }

    private static CompletableFuture<?> allOf(List<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(new CompletableFuture<?>[0]));
    }

    @Override
    public synchronized void shutdown() {
        shutDown = true;
        notifyAll();
    }

    /** Cancels every unfinished task. The list is empty, since only the pool knows which of them had not started. */
    @Override
    public List<Runnable> shutdownNow() {
        List<Future<?>> futures;
        synchronized (this) {
            shutdown();
            futures = List.copyOf(unfinished);
        }
        futures.forEach(future -> future.cancel(true));
        return List.of();
    }

    @Override
    public synchronized boolean isShutdown() {
        return shutDown;
    }

    @Override
    public synchronized boolean isTerminated() {
        return shutDown && unfinished.isEmpty();
    }

    @Override
    public synchronized boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        long began = System.nanoTime();
        for (long left = unit.toNanos(timeout);
                left > 0 && !isTerminated();
                left = unit.toNanos(timeout) - (System.nanoTime() - began)) {
            TimeUnit.NANOSECONDS.timedWait(this, left);
        }
        return isTerminated();
    }
}
