package dev.dunlin.core.queue;

import dev.dunlin.core.matching.Shape;
import java.util.Collection;

/** Lets work that gets nothing catch up with higher priorities, by one level for each hour, but never pass them. */
final class Ageing {
    private static final long MILLIS_PER_LEVEL = 3_600_000;

    private int topPriority = Integer.MIN_VALUE;

    /** Only what a job has waited longer than the work of the top priority counts, so their order holds until then. */
    private long topStarvedMillis;

    /** @param shapes all that wait or run */
    void refresh(Collection<Shape> shapes, Collection<Line> lines, long now) {
        topPriority = Integer.MIN_VALUE;
        int lowest = Integer.MAX_VALUE;
        for (Shape shape : shapes) {
            topPriority = Math.max(topPriority, shape.task().priority());
            lowest = Math.min(lowest, shape.task().priority());
        }
        topStarvedMillis = lowest == topPriority
                ? 0
                : lines.stream()
                        .filter(line -> line.size() > 0 && line.shape().task().priority() == topPriority)
                        .filter(line ->
                                line.shape().agents() >= line.shape().task().nodes())
                        .mapToLong(
                                line -> line.shape().starvedMillis(line.head().queuedAtMillis(), now))
                        .min()
                        .orElse(0);
    }

    int priority(int own, long starvedMillis) {
        long levels = Math.max(0, starvedMillis - topStarvedMillis) / MILLIS_PER_LEVEL;
        return Math.clamp(own + levels, own, Math.max(own, topPriority));
    }
}
