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
}
