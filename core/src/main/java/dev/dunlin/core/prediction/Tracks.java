package dev.dunlin.core.prediction;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** The tracks that were used last. Any other is rebuilt from its kept runs when it is needed. */
final class Tracks {
    static final int KEPT = 2048;

    /** Over all tracks, where there is a store to rebuild them from. */
    static final int RUNS_KEPT = 40_000;

    private static final int EMPTY_KEPT = 1024;

    /** @param runs as many as its predictors may hold */
    private record Entry(Track track, int runs) {}

    private final Function<Kind, Track> load;
    private final LinkedHashMap<Kind, Entry> taught = new LinkedHashMap<>(16, 0.75f, true);

    /** Apart, so that a queue full of kinds that have never run does not push out those that have. */
    private final LinkedHashMap<Kind, Track> empty = new LinkedHashMap<>(16, 0.75f, true);

    private final int mostRuns;
    private int runs;
    private boolean overflowed;

    Tracks(Function<Kind, Track> load, int mostRuns) {
        this.load = load;
        this.mostRuns = mostRuns;
    }

    Track get(Kind kind) {
        Entry entry = taught.get(kind);
        Track track = entry == null ? empty.get(kind) : entry.track;
        if (track == null) {
            track = load.apply(kind);
            put(kind, track);
        }
        return track;
    }

    /** Call it again when the track has learnt. */
    void put(Kind kind, Track track) {
        if (track.runs() == 0) {
            empty.put(kind, track);
            if (empty.size() > EMPTY_KEPT) {
                empty.pollFirstEntry();
                overflowed = true;
            }
            return;
        }
        empty.remove(kind);
        Entry entry = new Entry(track, (int) Math.min(track.runs(), Track.RUNS_KEPT));
        Entry old = taught.put(kind, entry);
        runs += entry.runs - (old == null ? 0 : old.runs);
        while (taught.size() > KEPT || runs > mostRuns) {
            runs -= requireNonNull(taught.pollFirstEntry()).getValue().runs;
            overflowed = true;
        }
    }

    /** Whether a track has ever had to make room, and can be read back. */
    boolean crowded() {
        return overflowed && mostRuns < Integer.MAX_VALUE;
    }

    void drop(Predicate<Kind> which) {
        taught.keySet().removeIf(which);
        empty.keySet().removeIf(which);
        runs = taught.values().stream().mapToInt(Entry::runs).sum();
    }
}
