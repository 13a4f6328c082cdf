package dev.dunlin.api;

import java.util.List;

/**
 * What a pool knows of the machines in its federation, and what that has cost.
 *
 * @param pool empty if it has no name yet
 * @param countedMillis the time that the counters cover
 */
public record DiscoveryState(
        String pool,
        DiscoverySettings settings,
        DiscoveryCounters counters,
        long countedMillis,
        List<TableEntry> tables) {}
