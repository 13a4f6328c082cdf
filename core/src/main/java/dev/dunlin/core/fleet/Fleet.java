package dev.dunlin.core.fleet;

import static java.util.Objects.requireNonNull;

import dev.dunlin.core.matching.AgentClass;
import dev.dunlin.core.matching.Matchmaker;
import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Holdings;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All agents, with their leases and their classes. */
public final class Fleet {
    private static final long LEASE_CHECK_MILLIS = 500;

    /** A gap this long between checks means that the server was paused, and could not have heard anyone. */
    private static final long PAUSE_MILLIS = 5000;

    /** How long an agent that has gone is still listed. */
    private static final long LISTED_MILLIS = 3_600_000;

    private final Matchmaker matchmaker;
    private final long leaseMillis;
    private final boolean leasesRun;
    private final Map<String, Agent> agents = new TreeMap<>();

    private final SequencedSet<Agent> changed = new LinkedHashSet<>();
    private final Map<String, Optional<AgentProfile>> unsaved = new LinkedHashMap<>();
    private long checkedAtMillis;
    private long inheritedUntilMillis = Long.MIN_VALUE;

    /** @param leasesRun false if agents have no way to reach this server, and so must not be blamed for silence */
    public Fleet(Matchmaker matchmaker, long leaseMillis, boolean leasesRun) {
        this.matchmaker = matchmaker;
        this.leaseMillis = leaseMillis;
        this.leasesRun = leasesRun;
    }

    public long leaseMillis() {
        return leaseMillis;
    }

    /** No agent is lost before then. Even one that has joined again may have missed its welcome, and the new length. */
    public void inheritLeases(long untilMillis) {
        if (!agents.isEmpty()) {
            inheritedUntilMillis = untilMillis;
        }
    }

    public boolean inheritedLeasesRun(long now) {
        return now <= inheritedUntilMillis;
    }

    /** Agents count on their whole lease, whatever the server's clock is set to. */
    public void extendLeases(long millis) {
        agents.values().forEach(agent -> agent.heardAtMillis += millis);
        inheritedUntilMillis += millis;
    }

    public long heartbeatMillis() {
        return Math.min(leaseMillis / 4, 5000);
    }

    public @Nullable Agent find(String name) {
        return agents.get(name);
    }

    public Agent get(String name) {
        return requireNonNull(agents.get(name), name);
    }

    public Collection<Agent> all() {
        return agents.values();
    }

    /** Brings back a stored agent, with a whole lease in which to reconnect. */
    public Agent restore(AgentProfile profile, long now) {
        Agent agent = new Agent(profile, now);
        agents.put(profile.name(), agent);
        return agent;
    }

    public Agent admit(AgentProfile profile, long now) {
        unsaved.put(profile.name(), Optional.of(profile));
        return restore(profile, now);
    }

    public void connect(Agent agent, Map<String, Object> facts, long now) {
        agent.presence = Agent.Presence.CONNECTED;
        heard(agent, now);
        describe(agent, facts);
    }

    public void describe(Agent agent, Map<String, Object> facts) {
        agent.facts = AgentFacts.of(agent.profile(), facts);
        agent.holdings = Holdings.read(agent.facts);
        classify(agent);
    }

    private void classify(Agent agent) {
        AgentClass old = agent.agentClass;
        agent.agentClass = agent.connected() ? matchmaker.join(agent.profile(), agent.facts) : null;
        if (old != null) {
            matchmaker.leave(old);
        }
        if (agent.agentClass != old) {
            changed.add(agent);
        }
    }

    /** Costs nothing unless classes are out of date. */
    public void reclassify() {
        if (matchmaker.takeOutdated()) {
            agents.values().forEach(this::classify);
        }
    }

    public void heard(Agent agent, long now) {
        agent.heardAtMillis = now;
    }

    public void disconnect(Agent agent) {
        if (agent.connected()) {
            agent.presence = Agent.Presence.UNREACHABLE;
            classify(agent);
        }
    }

    /** Its tasks must have been taken from it first. */
    public void remove(Agent agent, boolean lost) {
        agent.presence = lost ? Agent.Presence.LOST : Agent.Presence.STOPPED;
        classify(agent);
        unsaved.put(agent.name(), Optional.empty());
        if (agent.profile().embeddedJob() != 0) {
            agents.remove(agent.name());
        }
    }

    public long nextLeaseCheck() {
        return agents.isEmpty() || leaseMillis == Long.MAX_VALUE
                ? Long.MAX_VALUE
                : checkedAtMillis + LEASE_CHECK_MILLIS;
    }

    /** The agents that have been silent past their lease. */
    public List<Agent> overdue(long now) {
        if (now < nextLeaseCheck()) {
            return List.of();
        }
        if (!leasesRun || now - checkedAtMillis > PAUSE_MILLIS) {
            agents.values().stream().filter(Agent::member).forEach(agent -> heard(agent, now));
        }
        checkedAtMillis = now;
        agents.values().removeIf(agent -> !agent.member() && now - agent.heardAtMillis > LISTED_MILLIS);
        return agents.values().stream()
                .filter(agent -> agent.member() && now - agent.heardAtMillis > leaseMillis && !inheritedLeasesRun(now))
                .toList();
    }

    /** Has the next round look at this agent. */
    public void revisit(Agent agent) {
        changed.add(agent);
    }

    /** Hands over the agents whose room, class or presence may have changed since the last call. */
    public void takeChanged(Consumer<Agent> taker) {
        while (!changed.isEmpty()) {
            taker.accept(changed.removeFirst());
        }
    }

    /** The agents to store by name; an empty value removes one. */
    public Map<String, Optional<AgentProfile>> takeUnsaved() {
        Map<String, Optional<AgentProfile>> taken = new LinkedHashMap<>(unsaved);
        unsaved.clear();
        return taken;
    }
}
