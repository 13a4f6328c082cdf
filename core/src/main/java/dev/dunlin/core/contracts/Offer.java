package dev.dunlin.core.contracts;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Credits;
import dev.dunlin.api.Projection;
import dev.dunlin.api.Tariff;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What one pool would do for a job, or for a part of it. Times count from the moment of the call for proposals, so the
 * pools' clocks need not agree.
 *
 * @param usualMillis of one task; 0 if that is unknown
 * @param reservedMillis the length of attempt for which credits are reserved
 * @param capacity how many tasks it would take, by the deadline if there is one
 * @param curve by rising numbers of tasks, up to all; empty if it cannot tell when any would end
 * @param finish of all tasks
 * @param refusal why its capacity is less than the job
 */
public record Offer(
        Tariff tariff,
        long usualMillis,
        long reservedMillis,
        long capacity,
        List<Point> curve,
        Projection.@Nullable Range finish,
        @Nullable String refusal) {

    /** Lets offers for tasks of unknown length be compared. */
    private static final long NOMINAL_MILLIS = 60_000;

    /** When so many tasks are expected to have ended, and the earliest deadline that it would promise for them. */
    public record Point(long tasks, long expectedMillis, long promisedMillis) {}

    /** It may come from another pool. */
    public Offer {
        requireNonNull(tariff);
        usualMillis = Math.max(0, usualMillis);
        reservedMillis = Math.max(0, reservedMillis);
        capacity = Math.max(0, capacity);
        curve = List.copyOf(curve);
    }

    public static Offer refused(String why) {
        return new Offer(Tariff.FREE, 0, 0, 0, List.of(), null, why);
    }

    public Offer atMost(long tasks) {
        return capacity <= tasks
                ? this
                : new Offer(
                        tariff,
                        usualMillis,
                        reservedMillis,
                        tasks,
                        curve,
                        finish,
                        "One pool is given at most " + tasks + " of these tasks.");
    }

    public Credits reserve() {
        return tariff.most(reservedMillis == 0 ? NOMINAL_MILLIS : reservedMillis);
    }

    /** With no better knowledge, a task is taken to use its reserve. */
    public Credits price(long tasks) {
        return (usualMillis == 0 ? reserve() : tariff.most(usualMillis)).times(tasks);
    }

    /** Between two points of the curve, tasks end at a steady rate. */
    long tasksBy(double millis, ToLongFunction<Point> time) {
        long tasks = 0;
        long at = 0;
        for (Point point : curve) {
            long next = time.applyAsLong(point);
            if (next > millis) {
                return tasks == 0 ? 0 : tasks + (long) ((point.tasks() - tasks) * ((millis - at) / (next - at)));
            }
            tasks = point.tasks();
            at = next;
        }
        return tasks;
    }

    /** Null if the curve does not go so far. */
    @Nullable
    Long expectedMillis(long tasks) {
        Point before = null;
        for (Point point : curve) {
            if (point.tasks() >= tasks) {
                return before == null
                        ? point.expectedMillis()
                        : before.expectedMillis()
                                + Math.round((double) (point.expectedMillis() - before.expectedMillis())
                                        * (tasks - before.tasks())
                                        / (point.tasks() - before.tasks()));
            }
            before = point;
        }
        return null;
    }
}
