package dev.dunlin.protocol.wire;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** Locks that last as long as their process, so that a crash leaves none behind. */
public final class FileLocks {
    private FileLocks() {}

    /** Returns what releases the lock, or nothing if another process holds it. */
    public static Optional<Closeable> tryLock(Path file) throws IOException {
        return tryLock(file, 0);
    }

    /** One file can hold many locks, told apart by number. A process may hold only one of them. */
    public static Optional<Closeable> tryLock(Path file, long number) throws IOException {
        return tryLock(file, number, false);
    }

    /** Any number of processes may share a lock, while none has it alone. */
    public static Optional<Closeable> tryShare(Path file) throws IOException {
        return tryLock(file, 0, true);
    }

    private static Optional<Closeable> tryLock(Path file, long number, boolean shared) throws IOException {
        FileChannel channel =
                FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        if (channel.tryLock(number, 1, shared) == null) {
            channel.close();
            return Optional.empty();
        }
        return Optional.of(channel);
    }
}
