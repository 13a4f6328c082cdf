package dev.dunlin.server.jobs;

import dev.dunlin.api.JobUpdate;
import dev.dunlin.core.Decisions;
import dev.dunlin.core.job.JobDelta;
import dev.dunlin.server.engine.Engine;
import dev.dunlin.server.engine.Round;
import dev.dunlin.store.History;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Hands each commit's news of a job to those who watch it. */
public final class Watches implements Engine.Listener {
    /** As a cursor: only what happens from now on. */
    public static final long NOW = Long.MAX_VALUE;

    private final Engine engine;
    private final History history;
    private final Map<Long, List<Watch>> byJob = new ConcurrentHashMap<>();

    public Watches(Engine engine, History history) {
        this.engine = engine;
        this.history = history;
    }

    /** The sink gets all that came after the cursor, then the job's counts, then each update as it is stored. */
    public Watch watch(long job, long cursor, Watch.Sink sink) {
        Watch watch = new Watch(job, cursor, sink, engine, history, this::remove);
        byJob.merge(
                job,
                List.of(watch),
                (old, added) -> Stream.concat(old.stream(), added.stream()).toList());
        watch.fallBehind();
        return watch;
    }

    /** The jobs to which a client is attached. */
    public Set<Long> jobs() {
        return Set.copyOf(byJob.keySet());
    }

    private void remove(Watch watch) {
        byJob.computeIfPresent(watch.job(), (_, watches) -> {
            List<Watch> rest = watches.stream().filter(other -> other != watch).toList();
            return rest.isEmpty() ? null : rest;
        });
    }

    @Override
    public void committed(Round round, Decisions decisions) {
        for (JobDelta delta : decisions.jobs()) {
            for (Watch watch : byJob.getOrDefault(delta.job(), List.of())) {
                watch.offer(new JobUpdate(
                        delta.job(), round.store().cursor(), delta.attempts(), delta.dropped(), delta.counts()));
            }
        }
    }

    @Override
    public void failed() {
        // A commit that reports failure may have reached the disk all the same.
        byJob.values().forEach(watches -> watches.forEach(Watch::fallBehind));
    }
}
