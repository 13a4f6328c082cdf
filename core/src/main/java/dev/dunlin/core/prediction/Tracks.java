package dev.dunlin.core.prediction;

import java.util.LinkedHashMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** The tracks that were used last. Any other is rebuilt from its kept runs when it is needed. */
final class Tracks {
    static final int KEPT = 2048;
    private static final int EMPTY_KEPT = 1024;

    private final Function<Kind, Track> load;
    private final LinkedHashMap<Kind, Track> taught = new LinkedHashMap<>(16, 0.75f, true);

    /** Apart, so that a queue full of kinds that have never run does not push out those that have. */
    private final LinkedHashMap<Kind, Track> empty = new LinkedHashMap<>(16, 0.75f, true);

    Tracks(Function<Kind, Track> load) {
        this.load = load;
    }

    Track get(Kind kind) {
        Track track = taught.get(kind);
        if (track == null) {
            track = empty.remove(kind);
            track = track == null ? load.apply(kind) : track;
            put(kind, track);
        }
        return track;
    }

    /** Call it again when the track has learnt. */
    void put(Kind kind, Track track) {
        if (track.runs() == 0) {
            empty.put(kind, track);
        } else if (taught.put(kind, track) == null) {
            empty.remove(kind);
        }
        if (taught.size() > KEPT) {
            taught.pollFirstEntry();
        }
        if (empty.size() > EMPTY_KEPT) {
            empty.pollFirstEntry();
        }
    }

    void drop(Predicate<Kind> which) {
        taught.keySet().removeIf(which);
        empty.keySet().removeIf(which);
    }
}
