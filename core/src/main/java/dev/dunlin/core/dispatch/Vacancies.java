package dev.dunlin.core.dispatch;

import dev.dunlin.api.policy.Offer;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.matching.AgentClass;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The agents that have room, in groups of those with the same class and the same room. */
final class Vacancies {
    private record Key(AgentClass agentClass, Resources free, boolean changed) {}

    static final class Group implements Offer {
        private final Key key;

        /** The one that has been here longest comes first, which makes ties take turns. */
        final SequencedSet<Agent> agents = new LinkedHashSet<>(2);

        private Group(Key key) {
            this.key = key;
        }

        AgentClass agentClass() {
            return key.agentClass();
        }

        Resources free() {
            return key.free();
        }

        @Override
        public int agents() {
            return agents.size();
        }

        @Override
        public double cpus() {
            return agentClass().resources().cpus();
        }

        @Override
        public double freeCpus() {
            return free().cpus();
        }

        @Override
        public long memoryBytes() {
            return agentClass().resources().memoryBytes();
        }

        @Override
        public long freeMemoryBytes() {
            return free().memoryBytes();
        }

        @Override
        public Map<String, Long> freeResources() {
            return free().named();
        }

        @Override
        public @Nullable Object fact(String name) {
            return agentClass().facts().get(name);
        }
    }

    private final SequencedMap<Key, Group> changed = new LinkedHashMap<>();
    private final SequencedMap<Key, Group> unchanged = new LinkedHashMap<>();
    private final Map<Agent, Group> groups = new HashMap<>();

    /** Call it whenever an agent's room or class may have changed. */
    void update(Agent agent) {
        Group old = groups.remove(agent);
        if (old != null && old.agents.remove(agent) && old.agents.isEmpty()) {
            (old.key.changed() ? changed : unchanged).remove(old.key);
        }
        if (agent.connected() && agent.free().milliCpus() > 0) {
            add(changed, new Key(agent.agentClass(), agent.free(), true), agent);
        }
    }

    private void add(Map<Key, Group> index, Key key, Agent agent) {
        Group group = index.computeIfAbsent(key, Group::new);
        group.agents.add(agent);
        groups.put(agent, group);
    }

    void endRound() {
        for (Group group : changed.values()) {
            Key key = new Key(group.agentClass(), group.free(), false);
            group.agents.forEach(agent -> add(unchanged, key, agent));
        }
        changed.clear();
    }

    Set<Agent> agents() {
        return groups.keySet();
    }

    boolean any() {
        return !groups.isEmpty();
    }

    boolean anyChanged() {
        return !changed.isEmpty();
    }

    /** The groups that have room for these needs and pass the test; unless all are asked for, only the changed. */
    List<Group> withRoom(Resources needs, boolean all, Predicate<AgentClass> test) {
        List<Group> found = new ArrayList<>();
        collect(changed, needs, test, found);
        if (all) {
            collect(unchanged, needs, test, found);
        }
        return found;
    }

    private static void collect(Map<Key, Group> index, Resources needs, Predicate<AgentClass> test, List<Group> found) {
        for (Group group : index.values()) {
            if (test.test(group.agentClass()) && group.free().fits(needs)) {
                found.add(group);
            }
        }
    }
}
