package dev.dunlin.core.prediction;

import dev.dunlin.core.fleet.Agent;
import java.util.Map;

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

    public double number(String fact, double otherwise) {
        return facts.get(fact) instanceof Number number ? number.doubleValue() : otherwise;
    }
}
