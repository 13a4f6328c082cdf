package dev.dunlin.simulator;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a simulation did.
 *
 * @param runs in the order in which they ended
 * @param cpus of all machines together
 * @param skipped as in the {@link Workload}
 * @param unfinished how many tasks expired, or still waited when nothing more could happen
 */
public record Schedule(List<Run> runs, double cpus, long skipped, long unfinished) {
    /** One for each task that finished. */
    public Stream<Run> completed() {
        return runs.stream().filter(run -> !run.preempted());
    }

    /** From the first arrival to the last end. */
    public long makespanMillis() {
        return runs.isEmpty() ? 0 : runs.getLast().endMillis();
    }
}
