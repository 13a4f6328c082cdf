package dev.dunlin.core.queue;

import static java.util.Objects.requireNonNull;

import dev.dunlin.core.queue.Lines.Sorted;
import java.util.Collection;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Goes through the lines in order. Between two calls, only the jobs of the line last returned may come or go. */
public final class Pass {
    private static final Comparator<Line> SHORTEST_FIRST = Comparator.comparingLong(
                    (Line line) -> line.prediction.medianMillis())
            .thenComparing(Line::rank);

    private final Collection<Sorted> all;
    private final boolean backfillsShortestFirst;
    private final PriorityQueue<Sorted> users;
    private @Nullable Sorted current;

    /** What remains once the order has given way to that of backfilling. */
    private @Nullable PriorityQueue<Line> shortest;

    private @Nullable Line shortestNow;

    Pass(Collection<Sorted> all, Comparator<Line> order, boolean backfillsShortestFirst) {
        this.all = all;
        this.backfillsShortestFirst = backfillsShortestFirst;
        users = new PriorityQueue<>((a, b) -> order.compare(a.lines.get(a.cursor), b.lines.get(b.cursor)));
        for (Sorted sorted : all) {
            sorted.cursor = 0;
            offer(sorted);
        }
    }

    private void offer(@Nullable Sorted sorted) {
        if (sorted != null && sorted.cursor < sorted.lines.size()) {
            users.add(sorted);
        }
    }

    /** The first line that was not skipped. */
    public @Nullable Line first() {
        if (shortest != null) {
            if (shortestNow != null && shortestNow.size() > 0) {
                shortest.add(shortestNow);
            }
            shortestNow = shortest.poll();
            return shortestNow;
        }
        if (!users.isEmpty() || current == null || current.cursor >= current.lines.size()) {
            offer(current);
            current = users.poll();
        }
        return current == null ? null : current.lines.get(current.cursor);
    }

    public void skip() {
        if (shortest != null) {
            shortestNow = null;
            return;
        }
        requireNonNull(current).cursor++;
        if (backfillsShortestFirst) {
            shortest = all.stream()
                    .flatMap(sorted -> sorted.lines.stream().skip(sorted.cursor))
                    .collect(Collectors.toCollection(() -> new PriorityQueue<>(SHORTEST_FIRST)));
        }
    }
}
