package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Units;
import java.util.Map;

/**
 * What a pool could give an agent in its next working hour.
 *
 * @param tasks that wait, and that the agent could run
 * @param cpuSeconds of those that would fall to it
 * @param credits that this work is worth at the pool's prices
 */
public record PoolOffer(long tasks, double cpuSeconds, double credits) {
    public static final PoolOffer NOTHING = new PoolOffer(0, 0, 0);

    /** An agent's resources, hours and facts. It commits the agent to nothing. */
    public record Request(AgentProfile profile, Map<String, Object> facts) {
        public static final String PATH = "/api/offers";

        public Request {
            if (profile == null || profile.resources() == null || facts == null) {
                throw badInput("A call for an offer needs the agent's profile, with its resources, and its facts.");
            }
            facts = AgentFacts.check(facts);
        }
    }

    /** To follow "offers". */
    public String describe() {
        return cpuSeconds == 0
                ? "no work"
                : Units.formatMillis((long) Math.ceil(cpuSeconds) * 1000) + " of CPU time (of " + tasks + " waiting)"
                        + (credits == 0 ? "" : ", worth " + Units.formatNumber(credits, 6) + " credits");
    }
}
