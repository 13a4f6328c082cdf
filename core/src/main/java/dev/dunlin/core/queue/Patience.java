package dev.dunlin.core.queue;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Fleet;
import dev.dunlin.core.matching.Matchmaker;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.prediction.Expectations;
import java.util.Arrays;
import java.util.BitSet;

/**
 * How long work may be passed over for shorter work. In order of arrival, too, it could have had to wait for the longest
 * run that the pool sees, so that is the measure. Where only short tasks are in its way, it is less.
 */
final class Patience {
    private static final long LEAST_MILLIS = 5000;
    private static final long HOUR_MILLIS = 3_600_000;
    private static final long DAY_MILLIS = 24 * HOUR_MILLIS;
    private static final long MOST_MILLIS = 3 * DAY_MILLIS;

    /** As a multiple of the most patience. */
    private static final double LONG_OVERDUE = 1.5;

    /** What a task that needs the whole pool loses of that. The power leaves one that needs half of it nearly all. */
    private static final double WIDE_DISCOUNT = 0.6;

    private static final double DISCOUNT_POWER = 6;

    /** How many times over it waits for the tasks that are in its way. */
    private static final int TURNS = 8;

    private final Fleet fleet;
    private final Matchmaker matchmaker;
    private final Expectations expectations;

    /** By class: the longest that a task on any of its agents is expected to run. */
    private long[] longest = new long[0];

    /** The same for the agent with idle CPUs on which that is least. */
    private long[] nearlyFree = new long[0];

    private boolean outdated = true;

    Patience(Fleet fleet, Matchmaker matchmaker, Expectations expectations) {
        this.matchmaker = matchmaker;
        this.fleet = fleet;
        this.expectations = expectations;
    }

    /** Has the next question look at the agents again. */
    void refresh() {
        outdated = true;
    }

    private long mostMillis() {
        return Math.clamp(expectations.longestMillis(), HOUR_MILLIS, MOST_MILLIS);
    }

    /** A wide task has less, because gathering its room will take about as long again. */
    long mostMillis(Shape shape) {
        double width = Math.min(1, shape.needs().cpus() * shape.task().nodes() / Math.max(1, matchmaker.cpus()));
        return (long) ((double) mostMillis() * (1 - WIDE_DISCOUNT * Math.pow(width, DISCOUNT_POWER)));
    }

    Rank.Wait judge(Shape shape, long waitedMillis) {
        if (waitedMillis < LEAST_MILLIS) {
            return Rank.Wait.USUAL;
        }
        if (waitedMillis > DAY_MILLIS && (double) waitedMillis > LONG_OVERDUE * (double) mostMillis(shape)) {
            return Rank.Wait.LONG_OVERDUE;
        }
        return waitedMillis > Math.min(mostMillis(shape), TURNS * inTheWayMillis(shape))
                ? Rank.Wait.OVERDUE
                : Rank.Wait.USUAL;
    }

    private long inTheWayMillis(Shape shape) {
        if (outdated) {
            survey();
        }
        long most = 0;
        long least = MOST_MILLIS;
        BitSet classes = shape.classes();
        for (int i = classes.nextSetBit(0); i >= 0 && i < longest.length; i = classes.nextSetBit(i + 1)) {
            most = Math.max(most, longest[i]);
            least = Math.min(least, nearlyFree[i]);
        }
        return most == 0 ? MOST_MILLIS : Math.min(most, least);
    }

    private void survey() {
        outdated = false;
        int classes = 0;
        for (Agent agent : fleet.all()) {
            classes = agent.working() ? Math.max(classes, agent.agentClass().number() + 1) : classes;
        }
        long[] before = longest;
        longest = new long[classes];
        nearlyFree = new long[classes];
        Arrays.fill(nearlyFree, MOST_MILLIS);
        for (Agent agent : fleet.all()) {
            if (agent.working() && agent.busy()) {
                int number = agent.agentClass().number();
                long millis = Math.min(agent.lastRunMillis(), MOST_MILLIS);
                longest[number] = Math.max(longest[number], millis);
                if (agent.free().milliCpus() > 0) {
                    nearlyFree[number] = Math.min(nearlyFree[number], millis);
                }
            }
        }
        // What was overdue a moment ago must still be so when the room that was gathered for it is there.
        for (int i = 0; i < Math.min(before.length, classes); i++) {
            longest[i] = longest[i] == 0 ? before[i] : longest[i];
        }
    }
}
