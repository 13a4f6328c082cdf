package dev.dunlin.core.prediction;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.protocol.AgentFacts;
import java.util.Map;
import java.util.TreeMap;

/**
 * An agent as predictors see it.
 *
 * @param load the part of its CPUs that tasks have, from 0 to 1
 */
public record Host(String name, Map<String, Object> facts, double load) {
    public static Host of(Agent agent) {
        double cpus = agent.profile().resources().cpus();
        return new Host(agent.name(), agent.facts(), 1 - agent.free().cpus() / cpus);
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
}
