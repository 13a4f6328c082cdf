package dev.dunlin.core.job;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * What users have asked of single tasks that have yet to end, or to run at all.
 *
 * @param pausedSkips tasks that were skipped while they were paused. A retry must not let them start unasked.
 * @param moving held tasks that are being stopped, to run again elsewhere
 * @param staying tasks whose next attempt should be on this agent
 * @param leaving tasks whose next attempt should be on any agent but this
 */
public record Marks(
        RoaringBitmap paused,
        RoaringBitmap pausedSkips,
        RoaringBitmap moving,
        Map<String, RoaringBitmap> staying,
        Map<String, RoaringBitmap> leaving) {

    static Marks none() {
        return new Marks(
                new RoaringBitmap(), new RoaringBitmap(), new RoaringBitmap(), new TreeMap<>(), new TreeMap<>());
    }

    Marks copy() {
        return new Marks(
                TaskSets.compact(paused),
                TaskSets.compact(pausedSkips),
                TaskSets.compact(moving),
                Tasks.copy(staying),
                Tasks.copy(leaving));
    }

    /** Those of the tasks that are meant for some agents and not for others. */
    RoaringBitmap steered(RoaringBitmap tasks) {
        return RoaringBitmap.or(Stream.concat(staying.values().stream(), leaving.values().stream())
                .map(set -> RoaringBitmap.and(set, tasks))
                .iterator());
    }

    void unsteer(RoaringBitmap tasks) {
        Tasks.removeFromAll(staying, tasks);
        Tasks.removeFromAll(leaving, tasks);
    }
}
