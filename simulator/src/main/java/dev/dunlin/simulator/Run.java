package dev.dunlin.simulator;

/**
 * One attempt at a task. Times count from the first arrival.
 *
 * @param job its place in the workload, from 1
 * @param cpus on all of its nodes together
 * @param predictedMillis the run time that the core expected at arrival; 0 if it had no idea
 * @param upperMillis the bound that came with it
 * @param preempted whether it was stopped, so that the task ran again later
 */
public record Run(
        int job,
        String user,
        double cpus,
        long submitMillis,
        long startMillis,
        long endMillis,
        long predictedMillis,
        long upperMillis,
        boolean preempted) {
    /** Keeps very short tasks from dominating the mean slowdown. */
    private static final long SLOWDOWN_BOUND_MILLIS = 10_000;

    public double waitSeconds() {
        return (startMillis - submitMillis) / 1000.0;
    }

    public long runMillis() {
        return endMillis - startMillis;
    }

    public double cpuSeconds() {
        return cpus * runMillis() / 1000.0;
    }

    public double boundedSlowdown() {
        return Math.max(1, (endMillis - submitMillis) / (double) Math.max(runMillis(), SLOWDOWN_BOUND_MILLIS));
    }
}
