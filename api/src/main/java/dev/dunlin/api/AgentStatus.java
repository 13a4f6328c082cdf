package dev.dunlin.api;

import java.util.Map;

public record AgentStatus(
        String name,
        AgentState state,
        double cpus,
        double usedCpus,
        long memoryBytes,
        long usedMemoryBytes,
        Map<String, Long> resources,
        Map<String, Long> usedResources,
        int running) {}
