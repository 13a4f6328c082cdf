package dev.dunlin.server.upkeep;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Limits;
import dev.dunlin.api.Purged;
import dev.dunlin.api.Retention;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.server.jobs.Watches;
import dev.dunlin.store.BlobStore;
import dev.dunlin.store.Inventory;
import dev.dunlin.store.Purge;
import dev.dunlin.store.RunStore;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * One purge. It looks for what is due beside the engine, and takes the engine's turn only for short steps that check
 * and remove. It may stop after any step.
 */
final class Pass {
    private static final int FILES_PER_TURN = 200;

    private final Engine engine;
    private final Watches watches;
    private final Inventory inventory;
    private final BlobStore blobs;
    private final Retention retention;
    private final BooleanSupplier timeIsUp;

    /** Oldest first. */
    private final Map<String, BlobStore.Stored> stored = new LinkedHashMap<>();

    private long now;
    private long keptBytes;
    private long removedJobs;
    private long removedFiles;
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
        blobs.list().forEach(file -> stored.put(file.hash(), file));
        keptBytes = inventory.bytes()
                + stored.values().stream().mapToLong(BlobStore.Stored::bytes).sum();
        // Each kind of step gets one turn however late it is, so that even the shortest passes get somewhere.
        do {
            removeFiles();
            repeat(() -> engine.tidy(round -> round.store().purge().erase()));
        } while (removeJobs() && goOn());
        repeat(blobs::eraseLoosePiece);
        long auditedSince = now - Duration.ofDays(Limits.AUDIT_DAYS).toMillis();
        repeat(() -> engine.tidy(round -> round.store().accounts().removeActs(auditedSince)));
        repeat(() -> engine.tidy(round -> {
            List<RunStore.Kind> expired = round.store().runs().expired(now);
            expired.forEach(kind -> round.unlearn(kind.user(), List.of(kind.name())));
            return !expired.isEmpty();
        }));
        repeat(() -> engine.query(round -> round.store().purge().shrink()));
        return new Purged(removedJobs, removedFiles, removedBytes, keptBytes, stopped);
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

    /** @param leavingBytes of files that are as good as removed */
    private boolean isDue(long sinceMillis, long leavingBytes) {
        Long maxAge = retention.maxAgeMillis();
        Long maxBytes = retention.maxBytes();
        return (maxAge != null && now - sinceMillis >= maxAge)
                || (maxBytes != null && keptBytes - leavingBytes > maxBytes);
    }

    private void count(long bytes) {
        keptBytes -= bytes;
        removedBytes += bytes;
    }

    /** Returns whether any were due. */
    private boolean removeJobs() {
        long wantedBy = now - retention.clientWaitMillis();
        List<Inventory.Finished> oldest = inventory.oldest(wantedBy);
        if (oldest.isEmpty() || !isDue(oldest.getFirst().atMillis(), 0)) {
            return false;
        }
        return engine.tidy(round -> {
            noteClients(round);
            long leavingBytes = 0;
            for (Inventory.Finished job : oldest) {
                if (!isDue(job.atMillis(), leavingBytes)) {
                    break;
                }
                List<String> files = round.store().purge().blobsOf(job.job());
                if (round.store().purge().remove(job.job(), wantedBy)) {
                    removedJobs++;
                    count(job.bytes());
                    leavingBytes += files.stream()
                            .flatMap(hash -> Stream.ofNullable(stored.get(hash)))
                            .mapToLong(BlobStore.Stored::bytes)
                            .sum();
                }
            }
            return true;
        });
    }

    private void removeFiles() {
        // A new file is about to be used by the client that sent it.
        List<String> due = stored.values().stream()
                .filter(file -> now - file.atMillis() >= retention.clientWaitMillis() && isDue(file.atMillis(), 0))
                .map(BlobStore.Stored::hash)
                .toList();
        Set<String> used = due.isEmpty() ? Set.of() : inventory.usedBlobs();
        for (List<String> some : due.stream()
                .filter(hash -> !used.contains(hash))
                .gather(Gatherers.windowFixed(FILES_PER_TURN))
                .toList()) {
            // With the turn, so that no job comes to use one between the check and the removal.
            boolean any = engine.tidy(round -> round.store().purge().unused(some).stream()
                            .filter(hash -> remove(round, hash))
                            .count()
                    > 0);
            if (any && !goOn()) {
                return;
            }
        }
    }

    private boolean remove(Round round, String hash) {
        BlobStore.Stored file = requireNonNull(stored.get(hash));
        if (!isDue(file.atMillis(), 0) || !blobs.remove(hash)) {
            return false;
        }
        round.store().accounts().removeUploads(hash);
        stored.remove(hash);
        removedFiles++;
        count(file.bytes());
        return true;
    }
}
