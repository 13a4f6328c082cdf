package dev.dunlin.api;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What an administrator or its owner can tell an agent to do. The first three last until {@link #RESUME}. */
public enum AgentAction {
    /** Take no more tasks, and suspend those that run. */
    PAUSE,
    /** Take no more tasks, and let those that run finish. */
    DRAIN,
    /** Take no more tasks, and stop and reschedule those that run. */
    STOP,
    RESUME,
    /** Hand all work back, and end the agent's process. */
    SHUTDOWN,
    /** Shut it down, then revoke its credential and forget it. */
    REMOVE;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
