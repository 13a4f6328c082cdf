package dev.dunlin.protocol;

/**
 * Each step of a workflow is scheduled as a job of its own, under an id that users never see. Wherever the core, the
 * store or an agent speaks of a job's id, it may be such a one.
 */
public final class StepIds {
    private static final long STEP = 1L << 62;
    private static final int BITS = 22;

    private StepIds() {}

    /** @param position from 0. Of two ready steps of a job, the one with the lower position goes first. */
    public static long of(long job, int position) {
        return STEP | job << BITS | position;
    }

    /** The ids of a job's steps lie between {@code of(job, 0)} and this. */
    public static long last(long job) {
        return of(job, (1 << BITS) - 1);
    }

    public static boolean isStep(long id) {
        return (id & STEP) != 0;
    }

    /** The id that users know. */
    public static long job(long id) {
        return isStep(id) ? (id & ~STEP) >> BITS : id;
    }

    /** Sorts jobs and steps alike by arrival. */
    public static long arrival(long id) {
        return isStep(id) ? id & ~STEP : id << BITS;
    }
}
