package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** A summary of the states of a job's tasks; see {@link Counts#state()}. */
public enum JobState {
    WAITING,
    RUNNING,
    /** All of its remaining tasks are. */
    PAUSED,
    SUCCEEDED,
    FAILED,
    CANCELLED;

    public boolean ended() {
        return this != WAITING && this != RUNNING && this != PAUSED;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
