package dev.dunlin.server.upkeep;

import dev.dunlin.api.Limits;
import dev.dunlin.api.Purged;
import dev.dunlin.api.Retention;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.server.jobs.Watches;
import dev.dunlin.store.BlobStore;
import dev.dunlin.store.Inventory;
import dev.dunlin.store.Purge;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * One purge. It looks for what is due beside the engine, and takes the engine's turn only for short steps that check
 * and remove. It may stop after any step.
 */
final class Pass {
    private final Engine engine;
    private final Watches watches;
    private final Inventory inventory;
    private final BlobStore blobs;
    private final Retention retention;
    private final BooleanSupplier timeIsUp;

    private long now;
    private long keptBytes;
    private long removedJobs;
    private long removedJars;
    private long removedBytes;
    private boolean stopped;

    Pass(
            Engine engine,
            Watches watches,
            Inventory inventory,
            BlobStore blobs,
            Retention retention,
            BooleanSupplier timeIsUp) {
        this.engine = engine;
        this.watches = watches;
        this.inventory = inventory;
        this.blobs = blobs;
        this.retention = retention;
        this.timeIsUp = timeIsUp;
    }

    Purged run() {
        startWaits();
        now = engine.tidy(this::noteClients);
        keptBytes = inventory.bytes()
                + blobs.list().stream().mapToLong(BlobStore.Stored::bytes).sum();
        // Each kind of step gets one turn however late it is, so that even the shortest passes get somewhere.
        do {
            removeJars();
            repeat(() -> engine.tidy(round -> round.store().purge().erase()));
        } while (removeJobs() && goOn());
        repeat(blobs::eraseLoosePiece);
        long auditedSince = now - Duration.ofDays(Limits.AUDIT_DAYS).toMillis();
        repeat(() -> engine.tidy(round -> round.store().accounts().removeActs(auditedSince)));
        repeat(() -> engine.query(round -> round.store().purge().shrink()));
        return new Purged(removedJobs, removedJars, removedBytes, keptBytes, stopped);
    }

    private boolean goOn() {
        stopped = stopped || timeIsUp.getAsBoolean();
        return !stopped;
    }

    /** Rests as long as each step took, which leaves the engine at least half of its time. */
    private void repeat(BooleanSupplier step) {
        for (long start = System.nanoTime(); step.getAsBoolean() && goOn(); start = System.nanoTime()) {
            LockSupport.parkNanos(System.nanoTime() - start);
        }
    }

    /** A job counts as attended until a server sees that it is not, so the time that none ran is never held against a client. */
    private void startWaits() {
        List<Long> page = inventory.attended(0);
        while (!page.isEmpty()) {
            Set<Long> watched = watches.jobs();
            List<Inventory.Finished> left = page.stream()
                    .filter(job -> !watched.contains(job))
                    .flatMap(job -> inventory.measure(job).stream())
                    .toList();
            engine.tidy(round -> {
                left.forEach(job -> round.store().purge().unattended(job, round.now()));
                return left;
            });
            page = goOn() ? inventory.attended(page.getLast()) : List.of();
        }
    }

    /** Returns the time. */
    private long noteClients(Round round) {
        Purge purge = round.store().purge();
        round.takeWanted().forEach(job -> purge.wanted(job, round.now()));
        watches.jobs().stream()
                .filter(job -> round.pool().listing(job).isEmpty())
                .forEach(job -> purge.wanted(job, null));
        return round.now();
    }

    private boolean isDue(long sinceMillis) {
        Long maxAge = retention.maxAgeMillis();
        Long maxBytes = retention.maxBytes();
        return (maxAge != null && now - sinceMillis >= maxAge) || (maxBytes != null && keptBytes > maxBytes);
    }

    private void count(long bytes) {
        keptBytes -= bytes;
        removedBytes += bytes;
    }

    /** Returns whether any were due. */
    private boolean removeJobs() {
        long wantedBy = now - retention.clientWaitMillis();
        List<Inventory.Finished> oldest = inventory.oldest(wantedBy);
        if (oldest.isEmpty() || !isDue(oldest.getFirst().atMillis())) {
            return false;
        }
        return engine.tidy(round -> {
            noteClients(round);
            for (Inventory.Finished job : oldest) {
                if (isDue(job.atMillis()) && round.store().purge().remove(job.job(), wantedBy)) {
                    removedJobs++;
                    count(job.bytes());
                }
            }
            return true;
        });
    }

    private void removeJars() {
        Set<String> used = inventory.usedBlobs();
        for (BlobStore.Stored jar : blobs.list()) {
            // A new jar is about to be used by the client that sent it.
            if (used.contains(jar.hash())
                    || now - jar.atMillis() < retention.clientWaitMillis()
                    || !isDue(jar.atMillis())) {
                continue;
            }
            // With the turn, so that no job is added between the check and the removal.
            if (engine.query(
                    round -> !round.store().purge().usedBlobs().contains(jar.hash()) && blobs.remove(jar.hash()))) {
                removedJars++;
                count(jar.bytes());
                forgetUploads(jar.hash());
            }
            if (!goOn()) {
                return;
            }
        }
    }

    /** Someone may have sent it again meanwhile. Their right to it is stored after its content, and with the turn. */
    private void forgetUploads(String hash) {
        engine.tidy(round -> {
            if (!blobs.has(hash)) {
                round.store().accounts().removeUploads(hash);
            }
            return hash;
        });
    }
}
