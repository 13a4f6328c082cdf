package dev.dunlin.core.prediction;

import dev.dunlin.api.Attempt;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.job.Job;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** All that the pool has learnt of run times. */
public final class Predictions {
    private static final int TRACKS_KEPT = 10_000;

    private record Key(String user, String kind) {}

    /** The one that was used last comes last. */
    private final SequencedMap<Key, Track> tracks = new LinkedHashMap<>();

    /** A new set for a track, the simplest first. */
    private List<Predictor> predictors() {
        List<Predictor> predictors = new ArrayList<>();
        predictors.add(new RecentHistory());
        return predictors;
    }

    /** For any one of the job's tasks, wherever it runs. */
    public Prediction of(Job job) {
        return of(Work.of(job), null);
    }

    /** @param host null for wherever such tasks usually run */
    public Prediction of(Work work, @Nullable Host host) {
        return track(work).predict(work, host);
    }

    /** One task of the job, with its own parameters. */
    public Work work(Job job, int task) {
        return Work.of(job);
    }

    /** @param attempts that have just ended on the agent */
    public void learn(Job job, Agent agent, List<Attempt> attempts) {
        Attempt last = attempts.getLast();
        if (last.cause() == null) {
            learn(Work.of(job), Host.of(agent), last.durationMicros() / 1000.0);
        }
    }

    public void learn(Work work, Host host, double millis) {
        track(work).learn(new Run(work, host, millis, 0));
    }

    private Track track(Work work) {
        Key key = new Key(work.user(), work.kind());
        Track track = tracks.containsKey(key) ? tracks.get(key) : new Track(predictors());
        tracks.putLast(key, track);
        if (tracks.size() > TRACKS_KEPT) {
            tracks.pollFirstEntry();
        }
        return track;
    }
}
