package dev.dunlin.core.prediction;

import org.jspecify.annotations.Nullable;

/** One way to tell how long a user's tasks of one kind run. Its memory must not grow with what it learns. */
interface Predictor {
    /** As users see it, as the basis of a prediction. */
    String name();

    /**
     * Null if it cannot say.
     *
     * @param host null for wherever such tasks usually run
     */
    @Nullable
    Spread predict(Work work, @Nullable Host host);

    void learn(Work work, Host host, double millis);
}
