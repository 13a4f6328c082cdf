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
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock(number, 1, false) == null) {
            channel.close();
            return Optional.empty();
        }
        return Optional.of(channel);
    }
}
