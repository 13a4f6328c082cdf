package dev.dunlin.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * @param facts what expressions see as {@code agent}
 * @param reason why it is set aside, if it is
 */
public record AgentStatus(
        String name,
        AgentState state,
        double cpus,
        double usedCpus,
        long memoryBytes,
        long usedMemoryBytes,
        Map<String, Long> resources,
        Map<String, Long> usedResources,
        int running,
        Map<String, Object> facts,
        @Nullable String accept,
        @Nullable String prefer,
        @Nullable String reason) {
    public AgentStatus withReason(String shown) {
        return new AgentStatus(
                name,
                state,
                cpus,
                usedCpus,
                memoryBytes,
                usedMemoryBytes,
                resources,
                usedResources,
                running,
                facts,
                accept,
                prefer,
                shown);
    }
}
