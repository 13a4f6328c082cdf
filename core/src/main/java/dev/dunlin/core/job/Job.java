package dev.dunlin.core.job;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Counts;
import dev.dunlin.protocol.StepIds;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** One job in memory. Its size follows the variety in its tasks' states, not their number. */
public final class Job {
    private final long id;
    private JobTerms terms;
    private @Nullable Links links;
    private @Nullable Promise promise;
    private @Nullable Claim claim;
    private int inputBytes;
    private long queuedAtMillis;
    private int changesSinceSnapshot;
    private long finishedAtMillis;

    /** They are not stored, and are short because a queue may hold millions. */
    private int foreseenMillis = -1;

    private int foreseenUpperMillis;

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
                links = snapshot.links();
                promise = snapshot.promise();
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
        } else if (change instanceof Change.Lent lent) {
            inputBytes = Math.max(lent.inputBytes(), inputBytes / 2);
        } else if (change instanceof Change.Revived revived) {
            queuedAtMillis = revived.atMillis();
        } else if (change instanceof Change.Updated updated) {
            terms = updated.terms();
        } else if (change instanceof Change.Linked linked) {
            links = linked.links();
        } else if (change instanceof Change.Promised promised) {
            promise = promised.promise();
        } else if (change instanceof Change.Unblocked unblocked && !begun()) {
            queuedAtMillis = unblocked.atMillis(); // waiting for other work is no time in the queue
        }
    }

    Change.Snapshot snapshot() {
        changesSinceSnapshot = 0;
        return tasks().snapshot(terms, inputBytes, queuedAtMillis, links, promise);
    }

    int changesSinceSnapshot() {
        return changesSinceSnapshot;
    }

    public long id() {
        return id;
    }

    /** Whether it is a step, or waits for other jobs. */
    public boolean linked() {
        return links != null;
    }

    public Links links() {
        return requireNonNull(links);
    }

    /** The id of the job that users know, which for a step is its workflow. */
    public long publicId() {
        return StepIds.job(id);
    }

    public long arrival() {
        return StepIds.arrival(id);
    }

    public @Nullable Promise promise() {
        return promise;
    }

    /** Null unless a promise needs it. */
    public @Nullable Claim claim() {
        return claim;
    }

    /** Only while it is in no line. */
    public void setClaim(@Nullable Claim needed) {
        claim = needed;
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

    /** Tasks from all over those that wait; if none does, of those that run; if none does, of all. */
    public int[] someToRun(int most) {
        if (tasks == null) {
            return new int[] {1};
        }
        RoaringBitmap some = tasks.unassigned();
        some = !some.isEmpty() ? some : tasks.finished() ? tasks.all() : tasks.unfinished();
        return TaskSets.sample(some, most);
    }

    public List<String> holders() {
        return tasks == null ? List.of() : tasks.holders();
    }

    /** Parked ones included. */
    public int heldCount() {
        return tasks == null ? 0 : tasks.heldCount();
    }

    public int parkedCount() {
        return tasks == null ? 0 : tasks.parkedCount();
    }

    /** Whether any task has been given to an agent, or has ended. */
    public boolean begun() {
        return tasks != null && tasks.begun();
    }

    /** @param turn one of the constants of {@link Tasks} */
    public boolean waits(long turn) {
        return tasks != null && tasks.waits(turn);
    }

    public long queuedAtMillis() {
        return queuedAtMillis;
    }

    /** Notes what was first predicted for its tasks. Later calls change nothing. */
    public void foresee(long medianMillis, long upperMillis) {
        if (foreseenMillis < 0) {
            foreseenMillis = Math.clamp(medianMillis, 0, Integer.MAX_VALUE);
            foreseenUpperMillis = Math.clamp(upperMillis, 0, Integer.MAX_VALUE);
        }
    }

    /** 0 if nothing was. */
    public long foreseenMillis() {
        return Math.max(0, foreseenMillis);
    }

    public long foreseenUpperMillis() {
        return foreseenUpperMillis;
    }

    /** Takes an equal copy of its terms that other jobs have too. */
    void shareTerms(UnaryOperator<JobTerms> copies) {
        terms = copies.apply(terms);
    }

    public boolean finished() {
        return tasks != null && tasks.finished();
    }

    /** When the last task ended, or 0 while some have not. */
    public long finishedAtMillis() {
        return finishedAtMillis;
    }

    /** For a job that comes back into memory, which would otherwise seem to finish anew. */
    public void finishedAt(long millis) {
        finishedAtMillis = millis;
    }

    void noteProgress(long now) {
        finishedAtMillis = !finished() ? 0 : finishedAtMillis == 0 ? now : finishedAtMillis;
    }

    public Counts counts(long running) {
        return tasks == null
                ? new Counts(1, 0, 0, 0, 0, 0, 0)
                : tasks.counts(running, anyPaused() ? paused().getLongCardinality() : 0);
    }

    public boolean anyPaused() {
        return tasks != null && tasks.anyPaused();
    }

    /** A task that cannot be suspended counts as paused only while no agent has it. */
    public RoaringBitmap paused() {
        RoaringBitmap marked = tasks().marks().paused();
        return terms.pausable() ? marked : RoaringBitmap.and(marked, tasks().unassigned());
    }

    public long expiresAtMillis() {
        return terms.ttlMillis() == 0 ? Long.MAX_VALUE : queuedAtMillis + terms.ttlMillis();
    }

    public long nextBackoffEnd() {
        return tasks == null ? Long.MAX_VALUE : tasks.nextBackoffEnd();
    }
}
