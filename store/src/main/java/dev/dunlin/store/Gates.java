package dev.dunlin.store;

/** Whether the pool refuses new jobs, and whether it starts no tasks. Both outlast a restart. */
public record Gates(boolean closed, boolean paused) {
    public static final Gates OPEN = new Gates(false, false);
}
