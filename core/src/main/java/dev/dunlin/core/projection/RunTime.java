package dev.dunlin.core.projection;

import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.prediction.Prediction;
import dev.dunlin.protocol.TaskFacts;
import java.util.Iterator;

/**
 * How long a job's tasks take, alone, in a row and side by side. Along a row of tasks means add up, but deviations add
 * only as squares. So a row carries its variance along, and each task lengthens it by what the root grows.
 */
final class RunTime {
    static final double NEVER = Double.POSITIVE_INFINITY;

    /** From one task's end to the next one's start. Quicker tasks wait in backlogs, and lose less. */
    private static final double GAP_MILLIS = 10;

    /** A prediction rests mostly on the latest nine runs, so its mean is off by a third of what one run is. */
    private static final double ROOT_OF_RUNS = 3;

    private final Prediction prediction;
    private final double mean;
    private final double limit;
    private final double[] deviations = new double[Luck.values().length];

    RunTime(Prediction prediction, TaskFacts task) {
        this.prediction = prediction;
        mean = Math.max(prediction.spread().mean(), 0.001);
        long limitMillis = task.timeLimitMillis();
        limit = limitMillis == 0 ? NEVER : (double) limitMillis;
        deviations[Luck.GOOD.ordinal()] = Math.min(0, deviation(Luck.GOOD, 1));
        deviations[Luck.BAD.ordinal()] = Math.max(0, deviation(Luck.BAD, 1));
    }

    boolean known() {
        return prediction.known();
    }

    double mean() {
        return mean;
    }

    /** Of the slowest among so many. */
    private double deviation(Luck luck, long abreast) {
        double time = prediction.spread().quantile(Math.pow(luck.level, 1.0 / abreast));
        return (luck == Luck.BAD ? Math.max(time, (double) prediction.upperMillis()) : time) - mean;
    }

    /** For so many tasks in a row, after others with this variance. */
    double row(Luck luck, long tasks, double variance) {
        return span(luck, tasks, variance, deviations[luck.ordinal()], deviations[luck.ordinal()]);
    }

    /** The same, until the last of so many rows has ended. */
    double rows(Luck luck, long tasks, double variance, long abreast) {
        return span(luck, tasks, variance, deviations[luck.ordinal()], deviation(luck, abreast));
    }

    private double span(Luck luck, long tasks, double variance, double each, double last) {
        if (!known()) {
            return NEVER;
        }
        double before = variance + (tasks - 1) * each * each;
        double spread = Math.signum(each) * (Math.sqrt(before) - Math.sqrt(variance))
                + Math.signum(last) * (Math.sqrt(before + last * last) - Math.sqrt(before));
        double work = Math.max(tasks * mean + withDrift(luck, tasks, spread), tasks * mean / 100);
        return Math.min(work, tasks * limit) + tasks * Math.min(mean, GAP_MILLIS) * luck.level;
    }

    /** Chance and a wrong prediction are independent, so they too add as squares. */
    private double withDrift(Luck luck, long tasks, double deviation) {
        double each = mean * (luck.drift - 1);
        double drift = tasks * Math.copySign(Math.hypot(each, deviations[luck.ordinal()] / ROOT_OF_RUNS), each);
        return drift * deviation > 0 ? Math.copySign(Math.hypot(drift, deviation), drift) : drift + deviation;
    }

    double variance(Luck luck, long tasks) {
        return tasks * deviations[luck.ordinal()] * deviations[luck.ordinal()];
    }

    /** Of a task that has run for so long, and is the slowest of so many. */
    double left(Luck luck, double elapsed, long abreast) {
        if (!known()) {
            return NEVER;
        }
        double time = prediction.spread().quantileAbove(Math.pow(luck.level, 1.0 / abreast), elapsed);
        double left;
        if (Double.isNaN(time)) {
            // The longer it has outlasted all that was seen, the longer it may go on.
            left = luck.level
                    * Math.min(
                            elapsed,
                            elapsed / 10 + 3 * (elapsed - prediction.spread().longest()));
        } else {
            left = Math.max(mean + withDrift(luck, 1, time - mean) - elapsed, (time - elapsed) / 10);
        }
        if (luck == Luck.BAD) {
            left = Math.max(left, mean + withDrift(luck, 1, prediction.upperMillis() - mean) - elapsed);
        }
        return Math.max(0, Math.min(left, limit - elapsed)) + Math.min(mean, GAP_MILLIS) * luck.level;
    }

    /** Of a task in one of the share's slots. An agent tells of a start only after a moment. */
    static double[] elapsed(Share share, long now) {
        double[] elapsed = new double[share.slots()];
        Iterator<Long> starts = share.started().values().iterator();
        for (int slot = 0; slot < elapsed.length && starts.hasNext(); slot++) {
            elapsed[slot] = (double) Math.max(0, now - starts.next());
        }
        return elapsed;
    }
}
