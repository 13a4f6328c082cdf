package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What an administrator can do to the pool as a whole. */
public enum PoolAction {
    /** Refuse new jobs. Those that are there go on. */
    CLOSE,
    OPEN,
    /** Start no more tasks. Those that run go on. */
    PAUSE,
    /** Undo a pause, or call off a drain. */
    RESUME,
    /** Cancel every task that waits. */
    EMPTY,
    /** Cancel every task that runs. */
    STOP,
    /** End all servers now. Agents go on with what they have, and report when a server is back. */
    SHUTDOWN,
    /** Take and start nothing more, and shut down when what runs has ended. The queue stays stored. */
    DRAIN;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
