package dev.dunlin.core.job;

import dev.dunlin.api.Counts;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One job in memory. Its size follows the variety in its tasks' states, not their number. */
public final class Job {
    /** Higher priority first, then earlier submission. */
    public static final Comparator<Job> ORDER = (a, b) -> a.terms.priority() != b.terms.priority()
            ? Integer.compare(b.terms.priority(), a.terms.priority())
            : Long.compare(a.id, b.id);

    private final long id;
    private final JobTerms terms;
    private int inputBytes;
    private long queuedAtMillis;
    private int changesSinceSnapshot;
    private long finishedAtMillis;

    /** Null while a job of just task 1 has only waited. A queue may hold millions of those. */
    private @Nullable Tasks tasks;

    Job(long id, Change.First first) {
        this.id = id;
        switch (first) {
            case Change.Added added -> {
                terms = added.terms();
                inputBytes = added.inputBytes();
                queuedAtMillis = added.atMillis();
                boolean single =
                        added.tasks().getLongCardinality() == 1 && added.tasks().first() == 1;
                tasks = single ? null : new Tasks(added.tasks().clone());
            }
            case Change.Snapshot snapshot -> {
                terms = snapshot.terms();
                inputBytes = snapshot.inputBytes();
                queuedAtMillis = snapshot.queuedAtMillis();
                tasks = new Tasks(snapshot);
            }
        }
    }

    /** Rebuilds a job from what was stored of it. */
    public static Job replay(long id, List<Change> changes) {
        Job job = new Job(id, (Change.First) changes.getFirst());
        changes.subList(1, changes.size()).forEach(job::apply);
        return job;
    }

    void apply(Change change) {
        tasks().apply(change);
        changesSinceSnapshot++;
        if (change instanceof Change.Appended appended) {
            inputBytes = Math.max(appended.inputBytes(), inputBytes / 2);
        } else if (change instanceof Change.Revived revived) {
            queuedAtMillis = revived.atMillis();
        }
    }

    Change.Snapshot snapshot() {
        changesSinceSnapshot = 0;
        return tasks().snapshot(terms, inputBytes, queuedAtMillis);
    }

    int changesSinceSnapshot() {
        return changesSinceSnapshot;
    }

    public long id() {
        return id;
    }

    public JobTerms terms() {
        return terms;
    }

    public int inputBytes() {
        return inputBytes;
    }

    public Tasks tasks() {
        if (tasks == null) {
            tasks = new Tasks(RoaringBitmap.bitmapOf(1));
        }
        return tasks;
    }

    public int readyCount() {
        return tasks == null ? 1 : tasks.ready().getCardinality();
    }

    public Set<String> holders() {
        return tasks == null ? Set.of() : tasks.holders();
    }

    public boolean finished() {
        return tasks != null && tasks.finished();
    }

    /** When the last task ended, or 0 while some have not. */
    public long finishedAtMillis() {
        return finishedAtMillis;
    }

    void noteProgress(long now) {
        finishedAtMillis = !finished() ? 0 : finishedAtMillis == 0 ? now : finishedAtMillis;
    }

    public Counts counts(long running) {
        return tasks == null ? new Counts(1, 0, 0, 0, 0, 0, 0) : tasks.counts(running);
    }

    public long expiresAtMillis() {
        return terms.ttlMillis() == 0 ? Long.MAX_VALUE : queuedAtMillis + terms.ttlMillis();
    }

    public long nextBackoffEnd() {
        return tasks == null ? Long.MAX_VALUE : tasks.nextBackoffEnd();
    }
}
