package dev.dunlin.core.fleet;

import dev.dunlin.api.AgentState;
import dev.dunlin.protocol.AgentProfile;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that is stored of an agent. */
public record Registration(AgentProfile profile, Standing standing) {
    /**
     * @param facts as it had reported them when this was stored
     * @param departure null while its lease runs
     * @param announced the resting state of which listeners have last heard
     */
    public record Standing(
            Map<String, Object> facts,
            @Nullable Order order,
            @Nullable Departure departure,
            @Nullable AgentState announced) {}

    public record Departure(boolean lost, String why, long atMillis) {}

    /** A member of which no more is known. */
    public static Registration of(AgentProfile profile) {
        return new Registration(profile, new Standing(Map.of(), null, null, null));
    }
}
