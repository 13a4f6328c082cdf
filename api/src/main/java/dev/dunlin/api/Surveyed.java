package dev.dunlin.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One pool of a federation, as the advisor needs to know it. The maps are by the federation's commonest sorts of
 * request, which have numbers for names.
 *
 * @param follows whether it takes advice from the pool that made the survey
 * @param countedMillis the time that the counters cover
 * @param lendingShare of that time, in which it had machines to lend
 * @param requests that began there
 * @param slots how many such tasks its own table has room for
 */
public record Surveyed(
        String pool,
        @Nullable String parent,
        DiscoveryStrategy strategy,
        boolean follows,
        DiscoveryCounters counters,
        long countedMillis,
        double lendingShare,
        Map<String, Long> requests,
        Map<String, Long> slots) {}
