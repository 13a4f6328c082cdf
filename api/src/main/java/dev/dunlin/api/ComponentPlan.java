package dev.dunlin.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * In which pool each step of a job runs, and why. Times are as they were expected when it was made.
 *
 * @param expectedMillis from submission to the end of the job
 * @param reservations how it stands now with each group of steps that waits for room
 */
public record ComponentPlan(List<Entry> steps, long expectedMillis, List<String> reasons, List<String> reservations) {
    /**
     * @param pool empty in a pool that has no name
     * @param fixed whether the user chose the pool
     * @param startMillis counted from submission
     * @param transferMillis that it spends on its data
     */
    public record Entry(
            String step,
            String pool,
            boolean fixed,
            @Nullable String together,
            long startMillis,
            long transferMillis,
            long runMillis) {}

    public ComponentPlan withReservations(List<String> now) {
        return new ComponentPlan(steps, expectedMillis, reasons, now);
    }
}
