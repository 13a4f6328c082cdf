package dev.dunlin.api.task;

/**
 * The code of a task type. Each attempt gets a new instance, from a public constructor without arguments.
 *
 * <p>{@link #onStop}, {@link #onPause} and {@link #onResume} are called on another thread while {@link #run} runs. The
 * others are called on its own.
 */
@FunctionalInterface
public interface Task {
    /** The attempt succeeds if this returns, and fails if it throws. */
    void run(TaskContext context) throws Exception;

    default void onStart(TaskContext context) throws Exception {}

    /** After {@link #run} has returned. If it throws, the attempt fails. */
    default void onCompletion(TaskContext context) throws Exception {}

    /** After a failure, unless the attempt was stopped. */
    default void onError(TaskContext context, Throwable error) throws Exception {}

    /** The attempt must end, for whatever reason. When this returns, the thread of {@link #run} is interrupted. */
    default void onStop(TaskContext context) throws Exception {}

    /** Called only if the type is declared pausable. Afterwards {@link TaskContext#awaitResume} blocks. */
    default void onPause(TaskContext context) throws Exception {}

    default void onResume(TaskContext context) throws Exception {}

    /** The task is about to move: the last chance for a checkpoint. If the pool moves it, {@link #onStop} follows. */
    default void onReschedule(TaskContext context) throws Exception {}
}
