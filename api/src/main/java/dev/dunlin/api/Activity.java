package dev.dunlin.api;

import java.util.List;

/**
 * What the pool has done lately, as the active server has seen it.
 *
 * @param intervalMillis between samples. A wider gap is a time in which this server was not active.
 * @param samples oldest first, and at most {@link Limits#ACTIVITY_SAMPLES}
 */
public record Activity(long intervalMillis, List<Sample> samples) {
    /**
     * The rates are means since the sample before. All else holds for that moment.
     *
     * @param endedPerSecond attempts, however they ended
     * @param failedPerSecond those of them that neither succeeded nor were cancelled
     * @param agents those that are connected, whose CPUs are counted
     */
    public record Sample(
            long atMillis,
            double endedPerSecond,
            double failedPerSecond,
            long waiting,
            long running,
            int agents,
            double cpus,
            double usedCpus) {}
}
