package dev.dunlin.agent.run;

import java.util.Map;

/** Runs the tasks of one job. Its slots share it, each on its own thread. */
public interface Runner {
    /** Runs tickets until the slot closes. */
    void run(Slot slot, Map<String, String> environment);

    /** The most file descriptors that one slot needs. */
    int descriptors();
}
