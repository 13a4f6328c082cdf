package dev.dunlin.core.projection;

import dev.dunlin.core.job.Job;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.queue.Rank;
import dev.dunlin.core.sharing.Account;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tasks that a rehearsal treats alike: those of a job, of a step, or of neighbours far back in a line. */
final class Batch {
    final int index;

    /** The first of its jobs. */
    final Job job;

    final Shape shape;
    final Account account;
    final RunTime time;
    final List<Batch> upstream = new ArrayList<>(0);
    final List<Batch> downstream = new ArrayList<>(0);

    /** The sites that could run its tasks, and how many at once. */
    BitSet sites = new BitSet();

    long room;

    Rank rank;
    long ready;

    /** These wait for all of {@link #upstream}. */
    long blocked;

    long running;
    long maxRunning;

    /** Why it cannot finish as things stand. */
    @Nullable
    String hindrance;

    Batch(int index, Job job, Shape shape, Account account, RunTime time) {
        this.index = index;
        this.job = job;
        this.shape = shape;
        this.account = account;
        this.time = time;
        rank = new Rank(0, 0, job.arrival(), shape, Rank.Wait.USUAL);
    }

    int nodes() {
        return shape.task().nodes();
    }

    long waiting() {
        return ready + blocked;
    }

    /** How many of its tasks may be among the last to end. */
    long abreast() {
        return Math.max(1, Math.min(waiting() + running, Math.min(room / nodes(), maxRunning)));
    }

    void after(Batch other) {
        upstream.add(other);
        other.downstream.add(this);
    }
}
