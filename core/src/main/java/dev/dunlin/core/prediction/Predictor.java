package dev.dunlin.core.prediction;

import org.jspecify.annotations.Nullable;

/**
 * One way to tell how long a user's tasks of one kind run. Its memory must not grow with what it learns.
 *
 * <p>A predictor stores nothing. Its track keeps up to {@link Track#RUNS_KEPT} runs, and after a restart teaches them to
 * a new predictor, oldest first, when the kind is first needed. Their hosts are {@link Host#brief}.
 */
interface Predictor {
    /** As users see it, as the basis of a prediction. */
    String name();

    /**
     * Null if it cannot say, or has nothing to go on that history lacks. This is asked before each run is learnt, so
     * find that out quickly.
     *
     * @param host null for wherever such tasks usually run
     */
    @Nullable
    Spread predict(Work work, @Nullable Host host);

    /** Only for work of which it can say something. */
    default HostTimes hostTimes(Work work) {
        return host -> {
            Spread spread = predict(work, host);
            return spread == null ? 0 : spread.median();
        };
    }

    /** Improves on another's times for the machines that have seldom run such tasks, if it can. */
    default HostTimes fillIn(Work work, HostTimes other) {
        return other;
    }

    void learn(Work work, Host host, double millis);
}
