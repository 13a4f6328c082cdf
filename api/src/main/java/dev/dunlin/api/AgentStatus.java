package dev.dunlin.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * @param facts what expressions see as {@code agent}
 * @param reason why it is in this state, unless it is available or busy
 * @param owner who invited it; null if it uses a server's own token
 * @param order what it was last told to do, while that holds
 * @param hours its weekly hours, with their time zone
 * @param opensAtMillis when its hours next begin, if it is outside them
 * @param closesAtMillis when its hours next end, or its end date if that comes first
 * @param untilMillis its end date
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
        @Nullable String reason,
        @Nullable String owner,
        boolean connected,
        @Nullable AgentAction order,
        @Nullable String hours,
        @Nullable Long opensAtMillis,
        @Nullable Long closesAtMillis,
        @Nullable Long untilMillis) {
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
                shown,
                owner,
                connected,
                order,
                hours,
                opensAtMillis,
                closesAtMillis,
                untilMillis);
    }
}
