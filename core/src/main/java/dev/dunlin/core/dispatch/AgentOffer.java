package dev.dunlin.core.dispatch;

import dev.dunlin.api.policy.Offer;
import dev.dunlin.core.fleet.Agent;
import java.util.Map;
import java.util.SequencedCollection;
import org.jspecify.annotations.Nullable;

/** Some or all agents of a group. */
interface AgentOffer extends Offer {
    Vacancies.Group group();

    /** In the order of their turns. */
    SequencedCollection<Agent> members();

    @Override
    default int agents() {
        return members().size();
    }

    @Override
    default double cpus() {
        return group().agentClass().resources().cpus();
    }

    @Override
    default double freeCpus() {
        return group().free().cpus();
    }

    @Override
    default long memoryBytes() {
        return group().agentClass().resources().memoryBytes();
    }

    @Override
    default long freeMemoryBytes() {
        return group().free().memoryBytes();
    }

    @Override
    default Map<String, Long> freeResources() {
        return group().free().named();
    }

    @Override
    default @Nullable Object fact(String name) {
        return group().agentClass().facts().get(name);
    }
}
