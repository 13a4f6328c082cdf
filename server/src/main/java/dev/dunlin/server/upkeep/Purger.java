package dev.dunlin.server.upkeep;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Purged;
import dev.dunlin.api.Retention;
import dev.dunlin.api.Units;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.jobs.Watches;
import dev.dunlin.store.BlobStore;
import dev.dunlin.store.Inventory;
import dev.dunlin.store.StoreException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Purges every few seconds, and when asked to. One pass runs at a time. */
public final class Purger implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Purger.class);
    private static final Duration INTERVAL = Duration.ofSeconds(10);

    /** Well within the time for which a caller waits for a reply. */
    private static final Duration PASS = Duration.ofSeconds(10);

    /** An embedded pool may never be up for a whole interval, so it purges a little as it ends. */
    private static final Duration LAST_PASS = Duration.ofMillis(250);

    private final Engine engine;
    private final Watches watches;
    private final Inventory inventory;
    private final BlobStore blobs;
    private final ReentrantLock passing = new ReentrantLock(true);
    private final Semaphore due = new Semaphore(0);
    private final boolean embedded;
    private volatile boolean closed;

    public Purger(Engine engine, Watches watches, Inventory inventory, BlobStore blobs, boolean embedded) {
        this.engine = engine;
        this.watches = watches;
        this.inventory = inventory;
        this.blobs = blobs;
        this.embedded = embedded;
    }

    public void start() {
        Thread.ofPlatform().name("dunlin-purge").daemon().start(this::keepPurging);
    }

    public Retention retention() {
        return engine.query(round -> round.store().settings().retention());
    }

    public Retention setRetention(Retention retention) {
        engine.tidy(round -> {
            round.store().settings().saveRetention(retention);
            return retention;
        });
        due.release();
        return retention;
    }

    /** @param once in place of the stored limits */
    public Purged purge(@Nullable Retention once) {
        return pass(once, PASS, () -> closed);
    }

    private Purged pass(@Nullable Retention once, Duration most, BooleanSupplier stop) {
        passing.lock();
        try {
            long endsAtNanos = System.nanoTime() + most.toNanos();
            Retention retention = once != null ? once : retention();
            Purged purged = new Pass(
                            engine,
                            watches,
                            inventory,
                            blobs,
                            retention,
                            () -> stop.getAsBoolean() || System.nanoTime() - endsAtNanos > 0)
                    .run();
            if (purged.jobs() + purged.files() > 0) {
                LOG.info(
                        "Purged {} jobs and {} files, {} in all",
                        purged.jobs(),
                        purged.files(),
                        Units.formatBytes(purged.bytes()));
            }
            return purged;
        } finally {
            passing.unlock();
        }
    }

    private void keepPurging() {
        try {
            while (!closed) {
                var _ = due.tryAcquire(INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
                due.drainPermits();
                quietly(() -> {
                    if (!closed) {
                        blobs.trimCache();
                    }
                    if (!closed && engine.active() && purge(null).more()) {
                        due.release();
                    }
                });
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void quietly(Runnable work) {
        try {
            work.run();
        } catch (DunlinException | StoreException e) {
            // The engine reports trouble with the store, and the next pass goes on from here.
        } catch (RuntimeException e) {
            LOG.warn("A purge failed", e);
        }
    }

    @Override
    public void close() {
        closed = true;
        due.release();
        passing.lock();
        try {
            if (embedded && engine.active()) {
                quietly(() -> pass(null, LAST_PASS, () -> false));
            }
        } finally {
            passing.unlock();
        }
    }
}
