package dev.dunlin.core.projection;

/** How run times turn out in a rehearsal. */
enum Luck {
    GOOD(0.1, 0.9),
    USUAL(0.5, 1),
    BAD(0.9, 1.1);

    /** The share of outcomes that are better. */
    final double level;

    /** A prediction may be off for all of a job's tasks alike, and that does not average out. */
    final double drift;

    Luck(double level, double drift) {
        this.level = level;
        this.drift = drift;
    }
}
