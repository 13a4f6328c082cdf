package dev.dunlin.api.policy;

/** Where a policy takes run times from, for its order and for backfilling. */
public enum Timing {
    /** What users have declared, and nothing else. */
    ESTIMATES,

    /** The mean of the user's last two tasks when the job arrived, but no more than its estimate. */
    LAST_TWO,

    /** All that the pool has learnt. */
    PREDICTIONS
}
