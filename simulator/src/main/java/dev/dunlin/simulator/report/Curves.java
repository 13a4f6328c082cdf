package dev.dunlin.simulator.report;

import dev.dunlin.simulator.Run;
import dev.dunlin.simulator.Schedule;
import java.util.Arrays;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** What the plots show. Each curve has the same number of points, evenly spaced, however long the workload. */
final class Curves {
    static final int POINTS = 200;

    private Curves() {}

    static double[] percentBusy(Schedule schedule, long spanMillis) {
        return overTime(
                schedule.runs().stream(),
                Run::startMillis,
                Run::endMillis,
                run -> 100 * run.cpus() / schedule.cpus(),
                spanMillis);
    }

    static double[] waiting(Schedule schedule, long spanMillis) {
        return overTime(schedule.completed(), Run::submitMillis, Run::startMillis, _ -> 1, spanMillis);
    }

    /** The mean, in each slice of time, of the summed heights of the runs whose interval covers it. */
    private static double[] overTime(
            Stream<Run> runs,
            ToLongFunction<Run> from,
            ToLongFunction<Run> to,
            ToDoubleFunction<Run> height,
            long spanMillis) {
        double[] means = new double[POINTS];
        double slice = spanMillis / (double) POINTS;
        runs.forEach(run -> {
            double first = from.applyAsLong(run) / slice;
            double last = to.applyAsLong(run) / slice;
            for (int i = (int) first; i < Math.min(last, POINTS); i++) {
                means[i] += height.applyAsDouble(run) * (Math.min(last, i + 1) - Math.max(first, i));
            }
        });
        return means;
    }

    /** The percentage of tasks that started within each wait, on the scale of {@link #logPosition}. */
    static double[] percentStarted(Schedule schedule, double longestSeconds) {
        double[] started = new double[POINTS];
        long tasks = schedule.completed().count();
        schedule.completed()
                .forEach(run ->
                        started[(int) Math.ceil(logPosition(run.waitSeconds(), longestSeconds) * (POINTS - 1))] +=
                                100.0 / tasks);
        Arrays.parallelPrefix(started, Double::sum);
        return started;
    }

    /** From 0 for no wait to 1 for the longest. */
    static double logPosition(double seconds, double longestSeconds) {
        return Math.log1p(seconds) / Math.log1p(longestSeconds);
    }
}
