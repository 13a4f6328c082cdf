package dev.dunlin.core;

import dev.dunlin.core.policy.Policies;

/**
 * What stays the same for as long as a core runs.
 *
 * @param leaseMillis {@code Long.MAX_VALUE} if agents are never lost
 * @param leasesRun false if agents have no way to reach this server, and so must not be blamed for silence
 * @param backlogs false if messages take no time, so that there is no round trip to hide
 */
public record PoolSetup(long leaseMillis, boolean leasesRun, boolean backlogs, Policies policies) {
    public static PoolSetup simulated(Policies policies) {
        return new PoolSetup(Long.MAX_VALUE, false, false, policies);
    }
}
