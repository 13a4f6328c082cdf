package dev.dunlin.api.policy;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One or more alike agents that have room for a task. */
public interface Offer {
    int agents();

    /** Of each of them, like all that follows. */
    double cpus();

    double freeCpus();

    long memoryBytes();

    long freeMemoryBytes();

    Map<String, Long> freeResources();

    /** Null if the agents lack it, or if {@link Placement#facts} does not name it. */
    @Nullable
    Object fact(String name);

    /** How long it would take them to get the job's large input files that they lack; 0 if it has none. */
    default double transferSeconds() {
        return 0;
    }

    /** The median time that the task would run there; 0 if it is unknown, or beyond the placement's {@link Foresight}. */
    default double runSeconds() {
        return 0;
    }

    /** Its time there over its usual time in this pool. It follows their speed even if the time is unknown. */
    default double slowness() {
        return 1;
    }

    /** What to multiply a time by, to try out agents: below 1 where such tasks have seldom run, above while one is on trial. */
    default double hope() {
        return 1;
    }
}
