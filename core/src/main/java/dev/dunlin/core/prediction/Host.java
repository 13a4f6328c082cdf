package dev.dunlin.core.prediction;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.Holdings;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * An agent as predictors see it.
 *
 * @param load the part of its CPUs that tasks have, from 0 to 1
 */
public record Host(String name, Map<String, Object> facts, double load) {
    /** No agent can have this name. */
    private static final String EMBEDDED = "(embedded)";

    private static final Set<String> PASSING =
            Set.of("name", "host", "load", "freeDisk", Holdings.BANDWIDTH, Holdings.FACT);

    public static Host of(Agent agent) {
        // Each 'dunlin run' starts an agent of another name, but all of them are the server's own machine.
        return new Host(agent.profile().embeddedJob() == 0 ? agent.name() : EMBEDDED, agent.facts(), agent.load());
    }

    Host at(double otherLoad) {
        return new Host(name, facts, otherLoad);
    }

    /** As it is kept with a run: without lists, long texts, or more than a few dozen of its owner's attributes. */
    Host brief() {
        Map<String, Object> kept = new TreeMap<>();
        facts.forEach((fact, value) -> {
            boolean small = value instanceof String text
                    ? text.length() <= 64
                    : value instanceof Number || value instanceof Boolean;
            if (small && (kept.size() < 32 || AgentFacts.builtIn(fact))) {
                kept.put(fact, value);
            }
        });
        return new Host(name, kept, load);
    }

    public double number(String fact, double otherwise) {
        return facts.get(fact) instanceof Number number ? number.doubleValue() : otherwise;
    }

    /** Of one core; 1 if it is not given. */
    public double speed() {
        double speed = number("speed", 1);
        return speed > 0 ? Math.clamp(speed, 0.001, 1000) : 1;
    }

    /** Whether a fact says what kind of machine it is, and not which one, or how it is doing at the moment. */
    static boolean describesMachine(String fact) {
        return !PASSING.contains(fact);
    }
}
