package dev.dunlin.api;

/**
 * The pool as a whole.
 *
 * @param closed whether it refuses new jobs
 * @param paused whether it starts no tasks
 * @param draining whether it shuts down once nothing runs
 * @param running tasks that agents hold
 */
public record PoolState(boolean closed, boolean paused, boolean draining, long waiting, long running) {}
