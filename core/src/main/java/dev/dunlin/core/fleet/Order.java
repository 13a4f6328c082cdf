package dev.dunlin.core.fleet;

import dev.dunlin.api.AgentAction;
import dev.dunlin.protocol.Restraint;

/** What an agent was told to do, while that holds. It is never {@link AgentAction#RESUME}. */
public record Order(AgentAction action, String user) {
    /** As the agent hears it. */
    public Restraint restraint() {
        return switch (action) {
            case PAUSE -> restraint(Restraint.Level.SUSPEND, "paused");
            case DRAIN -> restraint(Restraint.Level.FINISH, "told to drain");
            case STOP -> restraint(Restraint.Level.HAND_BACK, "stopped");
            case SHUTDOWN -> restraint(Restraint.Level.LEAVE, "shut down");
            case REMOVE -> restraint(Restraint.Level.LEAVE, "removed");
            case RESUME -> throw new IllegalStateException("resuming ends an order");
        };
    }

    private Restraint restraint(Restraint.Level level, String done) {
        return new Restraint(level, "It was " + done + " by " + user + ".");
    }
}
