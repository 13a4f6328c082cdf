package dev.dunlin.protocol;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.LogLine;
import org.jspecify.annotations.Nullable;

/**
 * What keeps an agent from working: an order from the server, or a cause of its own. Under any, it returns the tasks that
 * have not started, and takes no more.
 *
 * @param why a sentence for people
 */
public record Restraint(Level level, String why) {
    /** What becomes of the tasks that run. Of two restraints, the later level counts. */
    public enum Level {
        FINISH,
        SUSPEND,
        HAND_BACK,
        /** They are handed back, and the agent ends. */
        LEAVE
    }

    public Restraint {
        requireNonNull(level);
        why = new LogLine(0, why).text();
    }

    /** For the agent's log. */
    public String describe() {
        return switch (level) {
                    case FINISH -> "The agent takes no new tasks. ";
                    case SUSPEND -> "The agent suspends its tasks. ";
                    case HAND_BACK -> "The agent hands its tasks back. ";
                    case LEAVE -> "The agent leaves. ";
                }
                + why;
    }

    /** The first, if they are equally strict. */
    public static @Nullable Restraint stricter(@Nullable Restraint first, @Nullable Restraint second) {
        return first == null || (second != null && second.level.compareTo(first.level) > 0) ? second : first;
    }
}
