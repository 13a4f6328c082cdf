package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Where a task stands. A task ends once; only {@code retry} makes an ended task wait again. */
public enum TaskState {
    WAITING,
    RUNNING,
    /** Until it is resumed it does not start, or is suspended if it has. */
    PAUSED,
    SUCCEEDED,
    FAILED,
    CANCELLED,
    /** Something that it depends on did not succeed. */
    SKIPPED,
    /** Its time to live ran out before it started. */
    EXPIRED;

    public boolean ended() {
        return this != WAITING && this != RUNNING && this != PAUSED;
    }

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
