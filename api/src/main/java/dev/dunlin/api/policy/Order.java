package dev.dunlin.api.policy;

/** Which waiting work goes first: by level, then by key, then by arrival. */
public interface Order {
    String name();

    /**
     * Higher goes first. It is asked for the first of each run of alike jobs, and again every few seconds, so it may
     * change with time. Fair share and agents' preferences choose only among levels with the same whole part.
     */
    default double level(Waiting job) {
        return job.priority();
    }

    /** Lower goes first. It is asked once, when the job joins the queue. */
    default double key(Waiting job) {
        return 0;
    }

    /** Whether users who have had more than their share go last, whatever their levels' fractions. */
    default boolean sharesFairly() {
        return false;
    }

    default Timing timing() {
        return Timing.PREDICTIONS;
    }

    /** Whether all that follows the first job without room is taken by its predicted time, and not in this order. */
    default boolean backfillsShortestFirst() {
        return false;
    }

    /** Whether later work of the same priority may go first on an agent that suits it clearly better. */
    default boolean flexible() {
        return false;
    }
}
