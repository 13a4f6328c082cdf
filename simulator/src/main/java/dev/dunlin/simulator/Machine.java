package dev.dunlin.simulator;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.AgentStatus;
import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Resources;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A simulated agent. */
public record Machine(AgentProfile profile, Map<String, Object> facts) {
    private static final long AMPLE_MEMORY_BYTES = 1L << 56;

    public Machine {
        facts = AgentFacts.check(facts);
        if (facts.containsKey("speed")
                && !(facts.get("speed") instanceof Number speed && speed.doubleValue() >= 0.001)) {
            throw badInput("A speed must be a number of at least 0.001, not " + facts.get("speed") + ".");
        }
    }

    public static Machine of(String name, Resources resources, Map<String, Object> facts) {
        return new Machine(new AgentProfile(name, "simulated", resources, 0, 0, null, null, null), facts);
    }

    /** A whole pool as one agent, on which memory never runs out. */
    public static Machine flat(long cpus) {
        return of("pool", Resources.of((double) cpus, AMPLE_MEMORY_BYTES, Map.of()), Map.of());
    }

    public static Machine like(AgentStatus agent) {
        Resources resources =
                Resources.of(agent.cpus(), agent.memoryBytes(), requireNonNullElse(agent.resources(), Map.of()));
        return new Machine(
                new AgentProfile(agent.name(), "simulated", resources, 0, 0, agent.accept(), agent.prefer(), null),
                reported(requireNonNullElse(agent.facts(), Map.of())));
    }

    /** The facts that follow from the profile are added again by the core. */
    private static Map<String, Object> reported(Map<String, Object> facts) {
        Map<String, Object> reported = new TreeMap<>(facts);
        reported.keySet().removeAll(Set.of("name", "cpus", "memory", "gpus", AgentFacts.RESOURCES));
        return reported;
    }

    public String name() {
        return profile.name();
    }

    public double cpus() {
        return profile.resources().cpus();
    }

    /** Run times are divided by it. */
    public double speed() {
        return facts.get("speed") instanceof Number speed ? speed.doubleValue() : 1;
    }
}
