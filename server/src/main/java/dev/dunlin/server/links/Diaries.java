package dev.dunlin.server.links;

import dev.dunlin.core.Decisions;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Diary;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The diaries of the listed agents. They are only in memory, since agents send them again. For the engine's turn. */
public final class Diaries {
    private record Kept(@Nullable String owner, Diary diary) {}

    private final Map<String, Kept> byAgent = new HashMap<>();

    /** One that passes to another owner with its agent's name starts empty. */
    public Diary of(AgentProfile agent) {
        return byAgent.compute(
                        agent.name(),
                        (_, old) -> old != null && Objects.equals(old.owner(), agent.owner())
                                ? old
                                : new Kept(agent.owner(), new Diary()))
                .diary();
    }

    void forgetUnlisted(Decisions decisions) {
        decisions.agents().forEach((name, listed) -> {
            if (listed.isEmpty()) {
                byAgent.remove(name);
            }
        });
    }
}
