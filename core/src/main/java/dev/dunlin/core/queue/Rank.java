package dev.dunlin.core.queue;

import dev.dunlin.core.matching.Shape;

/** A job's place in the order, fair share aside. Lower goes first. */
public record Rank(double level, double key, long arrival, Shape shape, Wait waited) implements Comparable<Rank> {
    /** As {@link Patience} judges it. */
    public enum Wait {
        USUAL,
        OVERDUE,
        LONG_OVERDUE
    }

    public boolean overdue() {
        return waited != Wait.USUAL;
    }

    /** Fair share and agents' preferences choose only within one band. */
    public double band() {
        return Math.floor(level) + 0.0;
    }

    @Override
    public int compareTo(Rank other) {
        int byLevel = Double.compare(other.level + 0.0, level + 0.0);
        int byKey = byLevel != 0 ? byLevel : Double.compare(key, other.key);
        return byKey != 0 ? byKey : Long.compare(arrival, other.arrival);
    }
}
