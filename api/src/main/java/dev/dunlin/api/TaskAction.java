package dev.dunlin.api;

import java.util.Locale;

/** What a user can do to a job, to one of its steps, or to one task. */
public enum TaskAction {
    CANCEL,
    RETRY,
    PAUSE,
    RESUME,
    RESCHEDULE;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
