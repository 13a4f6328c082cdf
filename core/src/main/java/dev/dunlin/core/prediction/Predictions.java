package dev.dunlin.core.prediction;

import dev.dunlin.api.Attempt;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.job.Job;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** All that the pool has learnt of run times. */
public final class Predictions {
    private static final int TRACKS_KEPT = 10_000;

    private record Key(String user, String kind) {}

    /** The one that has learnt last comes last. */
    private final SequencedMap<Key, Track> tracks = new LinkedHashMap<>();

    /** For any one of the job's tasks, wherever it runs. */
    public Prediction of(Job job) {
        return of(Work.of(job), null);
    }

    /** @param host null for wherever such tasks usually run */
    public Prediction of(Work work, @Nullable Host host) {
        Track track = tracks.get(new Key(work.user(), work.kind()));
        return track == null ? Prediction.declared(work.declaredMillis()) : track.predict(work, host);
    }

    /** @param attempts that have just ended on the agent */
    public void learn(Job job, Agent agent, List<Attempt> attempts) {
        Attempt last = attempts.getLast();
        if (last.cause() == null) {
            learn(Work.of(job), Host.of(agent), last.durationMicros() / 1000.0);
        }
    }

    public void learn(Work work, Host host, double millis) {
        Key key = new Key(work.user(), work.kind());
        Track track = tracks.containsKey(key) ? tracks.get(key) : new Track();
        track.learn(work, host, millis);
        tracks.putLast(key, track);
        if (tracks.size() > TRACKS_KEPT) {
            tracks.pollFirstEntry();
        }
    }
}
