package dev.dunlin.agent.process;

import java.util.concurrent.locks.ReadWriteLock;

final class Locks {
    private Locks() {}

    /** Returns once all who hold the read lock now have let go of it. */
    @SuppressWarnings("LockNotBeforeTry") // nothing runs under it
    static void awaitReaders(ReadWriteLock lock) {
        lock.writeLock().lock();
        lock.writeLock().unlock();
    }
}
