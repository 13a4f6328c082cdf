package dev.dunlin.server;

import dev.dunlin.protocol.wire.Blobs;
import dev.dunlin.protocol.wire.FileLocks;
import dev.dunlin.protocol.wire.Home;
import dev.dunlin.store.Database;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a pool's data lies.
 *
 * @param shared null for a file in the home
 */
public record Storage(Home home, @Nullable Database shared) {
    public Database database() {
        return shared != null ? shared : Database.sqlite(home.folder("store").resolve("dunlin.db"));
    }

    public Blobs blobs() {
        return new Blobs(home.folder("blobs"));
    }

    /** Empty if another process has the home's store. */
    public Optional<Closeable> tryLock() throws IOException {
        Path file = home.storeLock();
        return shared == null ? FileLocks.tryLock(file) : FileLocks.tryShare(file);
    }
}
