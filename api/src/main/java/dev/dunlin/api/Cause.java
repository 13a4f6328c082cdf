package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Why an attempt did not succeed. */
public enum Cause {
    /** The process exited with a status other than 0, or a signal ended it. */
    EXIT,
    /** The Java function threw. */
    EXCEPTION,
    TIMEOUT,
    MEMORY,
    /** The program or the function could not be started. */
    LAUNCH,
    /** Its agent went away. This costs the task no retry. */
    LOST,
    CANCELLED,
    /** It made way for work of a higher priority. This costs the task no retry. */
    PREEMPTED,
    /** It was stopped to run again, on another agent if there is one. This costs the task no retry. */
    RESCHEDULED;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
