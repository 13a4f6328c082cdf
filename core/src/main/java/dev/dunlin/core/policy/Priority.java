package dev.dunlin.core.policy;

import dev.dunlin.api.policy.Order;
import dev.dunlin.api.policy.Waiting;

/** Priority with ageing, and fair share. Within those, first what is overdue, and then what is likely to end soon. */
public final class Priority implements Order {
    // The fractions of a level, from the highest. Merit is at most BEST_MERIT, and is added to QUICK in tenths.
    private static final double LONG_OVERDUE = 0.95;
    private static final double OVERDUE_AND_STARVED = 0.9;
    private static final double FIRST_TURN = 0.88;
    private static final double QUICK = 0.8;
    private static final double OVERDUE = 0.7;
    private static final double BEST_MERIT = 0.6;

    private static final long FIRST_TURN_MILLIS = 5000;
    private static final double QUICK_MILLIS = 60_000;

    /** Below this, nobody minds which task is the shorter. */
    private static final double SHORT_MILLIS = 10_000;

    private static final double UNKNOWN_MILLIS = 60_000;

    /** Any task may fail at its start, and its user then waits to learn that. */
    private static final double CHANCE_OF_QUICK_END = 0.1;

    /** Below 1, because the CPUs that a narrow task leaves are often of no use to another. */
    private static final double WIDTH_POWER = 0.7;

    /** Costs are graded, so that a small change in a prediction leaves the order as it is. */
    private static final double GRADES_PER_E = 10;

    @Override
    public String name() {
        return "priority";
    }

    @Override
    public double level(Waiting job) {
        return job.agedPriority() + fraction(job);
    }

    private static double fraction(Waiting job) {
        if (job.longOverdue()) {
            return LONG_OVERDUE;
        }
        if (job.overdue()) {
            return job.runningAlike() == 0 ? OVERDUE_AND_STARVED : Math.max(OVERDUE, byTime(job));
        }
        return byTime(job);
    }

    private static double byTime(Waiting job) {
        if (job.untried() && !job.step()) {
            return QUICK;
        }
        if (job.predictedMillis() > 0 && !job.step()) {
            int tasks = job.begun() ? job.tasks() : 1;
            double harmonicMillis = job.harmonicMillis(SHORT_MILLIS);
            // Among quick work width does not count, or room that was gathered for a wide task would be lost to narrow
            // ones.
            return (double) job.predictedMillis() * tasks <= QUICK_MILLIS
                    ? QUICK + merit(harmonicMillis, job.meanMillis() * tasks, 1) / 10
                    : merit(harmonicMillis, job.meanMillis() * tasks, job.cpus() * job.nodes());
        }
        // Steps keep the order of their critical path. Other work gets a turn, from which its time is learnt.
        return job.starvedMillis() >= FIRST_TURN_MILLIS && !job.begun()
                ? FIRST_TURN
                : merit(UNKNOWN_MILLIS, UNKNOWN_MILLIS, 1);
    }

    /** Waiting slows a job down in inverse proportion to its run time, and its run delays the others by its area. */
    private static double merit(double harmonicMillis, double totalMillis, double cpus) {
        double hurry = (SHORT_MILLIS / harmonicMillis + CHANCE_OF_QUICK_END) / (1 + CHANCE_OF_QUICK_END);
        double cost = Math.max(1, totalMillis / SHORT_MILLIS) * Math.pow(Math.max(1, cpus), WIDTH_POWER) / hurry;
        return BEST_MERIT / (1 + Math.floor(GRADES_PER_E * Math.log(Math.max(1, cost))));
    }

    @Override
    public boolean sharesFairly() {
        return true;
    }

    @Override
    public boolean flexible() {
        return true;
    }
}
