package dev.dunlin.server.engine;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Counts;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.Policy;
import dev.dunlin.api.Scheduling;
import dev.dunlin.core.Event;
import dev.dunlin.core.JobListing;
import dev.dunlin.core.JobView;
import dev.dunlin.core.Pool;
import dev.dunlin.store.Gates;
import dev.dunlin.store.JobRow;
import dev.dunlin.store.Store;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** What a request may use while it has the engine's turn. None of it may be kept for later. */
public final class Round {
    private final Store store;
    private final Pool pool;
    private final Inputs inputs;
    private Scheduling scheduling = Scheduling.DEFAULT;
    private Gates gates;
    private boolean draining;
    private final Set<Long> wanted = new HashSet<>();
    private long now;
    private long clockOffsetMillis;
    private long storedLeaseMillis;

    /** Recovers: the core starts from just what the store holds. */
    Round(Store store, Pool pool, SteadyClock clock) {
        this.store = store;
        this.pool = pool;
        now = clock.now();
        clockOffsetMillis = clock.offsetMillis();
        inputs = new Inputs(store);
        store.usage().forEach((user, usage) -> handle(new Event.UsageRestored(user, usage)));
        configure(store.scheduling());
        gates = store.gates();
        handle(new Event.Paused(gates.paused()));
        store.agents().forEach(profile -> handle(new Event.AgentRestored(profile)));
        storedLeaseMillis = store.leaseMillis();
        if (storedLeaseMillis > pool.longestLeaseMillis(storedLeaseMillis, now)) {
            handle(new Event.LeasesInherited(storedLeaseMillis));
        }
        store.liveJobs().forEach(job -> handle(new Event.Restored(store.load(job))));
    }

    void advance(SteadyClock clock) {
        now = clock.now();
        if (clock.offsetMillis() != clockOffsetMillis) {
            handle(new Event.ClockStepped(clock.offsetMillis() - clockOffsetMillis));
            clockOffsetMillis = clock.offsetMillis();
        }
        long leaseMillis = pool.longestLeaseMillis(storedLeaseMillis, now);
        if (leaseMillis != storedLeaseMillis) {
            store.saveLease(leaseMillis);
            storedLeaseMillis = leaseMillis;
        }
    }

    public long now() {
        return now;
    }

    public Store store() {
        return store;
    }

    /** For questions. Events go through {@link #handle}. */
    public Pool pool() {
        return pool;
    }

    public Inputs inputs() {
        return inputs;
    }

    public void handle(Event event) {
        pool.handle(event, now);
    }

    public Scheduling scheduling() {
        return scheduling;
    }

    /** A plugin that the stored policy names may have been removed since. The pool must run all the same. */
    public void configure(Scheduling settings) {
        scheduling = settings;
        try {
            pool.policies().check(settings.policy());
            handle(new Event.Configured(settings));
        } catch (DunlinException e) {
            LoggerFactory.getLogger(Round.class).warn("{} The default policy is used instead.", e.getMessage());
            handle(new Event.Configured(settings.withPolicy(Policy.DEFAULT)));
        }
    }

    public Gates gates() {
        return gates;
    }

    /** Unlike the gates it is not stored, so a pool that has drained starts again as it was before. */
    public boolean draining() {
        return draining;
    }

    public void setGates(Gates chosen, boolean drain) {
        gates = chosen;
        draining = drain;
        store.saveGates(chosen);
        handle(new Event.Paused(chosen.paused() || drain));
    }

    public void checkOpen() {
        if (gates.closed() || draining) {
            throw new DunlinException(
                    DunlinException.Code.CLOSED,
                    draining
                            ? "The pool is shutting down, and takes no new work."
                            : "The pool takes no new work for now. An administrator can change that with 'dunlin pool open'.");
        }
    }

    /** The job's definition, with the memory that the core has come to allow its tasks. */
    public JobSpec definition(long job) {
        JobSpec stored = inputs.definition(job);
        if (stored.options().maxMemoryBytes() == 0) {
            return stored;
        }
        long memoryBytes = view(job).job().terms().task().needs().memoryBytes();
        return stored.options(
                stored.options().toBuilder().memoryBytes(memoryBytes).build());
    }

    public JobRow row(long job) {
        return store.job(job).orElseThrow(() -> store.missing(job));
    }

    /** A job to read, be it live or archived. */
    public JobView view(long job) {
        return pool.job(job).orElseGet(() -> new JobView(store.load(want(job).id())));
    }

    /** Like {@link #row}, for a client that reads the job's results. It keeps a finished job from being purged for a while. */
    public JobRow want(long job) {
        JobRow row = row(job);
        if (row.archivedCounts() != null) {
            wanted.add(job);
        }
        return row;
    }

    /** The finished jobs that clients have wanted since the last call. */
    public List<Long> takeWanted() {
        List<Long> jobs = List.copyOf(wanted);
        wanted.clear();
        return jobs;
    }

    public JobListing listing(long job) {
        return JobListing.of(view(job));
    }

    /** A job to change. An archived one comes back into the core's memory. */
    public JobView reopen(long job) {
        return pool.job(job).orElseGet(() -> {
            JobRow row = row(job);
            JobView archived = view(job);
            store.reopen(job);
            archived.job().finishedAt(row.finishedAtMillis());
            handle(new Event.Restored(archived.job()));
            return archived;
        });
    }

    public JobStatus status(JobRow row) {
        Optional<JobView> live = pool.job(row.id());
        Counts counts = live.map(JobView::counts).orElseGet(() -> requireNonNull(row.archivedCounts()));
        long finishedAt = live.map(view -> view.job().finishedAtMillis()).orElse(row.finishedAtMillis());
        return new JobStatus(
                row.id(),
                row.name(),
                row.user(),
                row.priority(),
                counts.state(),
                counts,
                row.submittedAtMillis(),
                counts.finished() ? Math.max(finishedAt, row.submittedAtMillis()) : null,
                row.embedded());
    }
}
