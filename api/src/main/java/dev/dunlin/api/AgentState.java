package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

public enum AgentState {
    AVAILABLE,
    /** All of its CPUs are taken. */
    BUSY,
    /** It takes no tasks for now: it was told to pause, is outside its hours, or its machine is in use. */
    PAUSED,
    /** It takes no more tasks, and has yet to finish or hand back some. */
    DRAINING,
    /** It failed one task after another of a job that runs well elsewhere, and gets none like them for a while. */
    ASIDE,
    /** Its link is down, but its lease still runs and its attempts are still its own. */
    UNREACHABLE,
    /** It was silent past its lease, and its tasks went back to the queue. */
    LOST,
    /** It has no tasks and takes none: it was drained or stopped, or its process has ended. */
    STOPPED;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
