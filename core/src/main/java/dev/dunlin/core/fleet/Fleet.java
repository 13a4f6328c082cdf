package dev.dunlin.core.fleet;

import static java.util.Objects.requireNonNull;

import dev.dunlin.core.job.Job;
import dev.dunlin.protocol.AgentProfile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** All agents, with their leases and the accounting of their resources. */
public final class Fleet {
    private static final long LEASE_CHECK_MILLIS = 500;

    /** A gap this long between checks means that the server was paused, and could not have heard anyone. */
    private static final long PAUSE_MILLIS = 5000;

    /** How long an agent that has gone is still listed. */
    private static final long LISTED_MILLIS = 3_600_000;

    private final long leaseMillis;
    private final boolean leasesRun;
    private final Map<String, Agent> agents = new TreeMap<>();
    private final Map<Long, List<Share>> sharesOfJob = new HashMap<>();
    private final Set<Agent> changed = new LinkedHashSet<>();
    private final Map<String, Optional<AgentProfile>> unsaved = new LinkedHashMap<>();
    private long checkedAtMillis;

    /** @param leasesRun false if agents have no way to reach this server, and so must not be blamed for silence */
    public Fleet(long leaseMillis, boolean leasesRun) {
        this.leaseMillis = leaseMillis;
        this.leasesRun = leasesRun;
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

    public void connect(Agent agent, long now) {
        agent.presence = Agent.Presence.CONNECTED;
        heard(agent, now);
        changed.add(agent);
    }

    public void heard(Agent agent, long now) {
        agent.heardAtMillis = now;
    }

    public void disconnect(Agent agent) {
        if (agent.connected()) {
            agent.presence = Agent.Presence.UNREACHABLE;
        }
    }

    /** Its tasks must have been taken from it first. */
    public void remove(Agent agent, boolean lost) {
        agent.presence = lost ? Agent.Presence.LOST : Agent.Presence.STOPPED;
        unsaved.put(agent.name(), Optional.empty());
        if (agent.profile().embeddedJob() != 0) {
            agents.remove(agent.name());
        }
    }

    public long nextLeaseCheck() {
        return agents.isEmpty() ? Long.MAX_VALUE : checkedAtMillis + LEASE_CHECK_MILLIS;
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
                .filter(agent -> agent.member() && now - agent.heardAtMillis > leaseMillis)
                .toList();
    }

    public List<Share> shares(Job job) {
        return sharesOfJob.getOrDefault(job.id(), List.of());
    }

    /** Finds or opens a share. The caller goes on to {@link #setSlots}. */
    public Share open(Job job, Agent agent) {
        return agent.shares.computeIfAbsent(job.id(), id -> {
            Share share = new Share(job, agent);
            sharesOfJob.computeIfAbsent(id, _ -> new ArrayList<>()).add(share);
            return share;
        });
    }

    public void setSlots(Share share, int slots) {
        Agent agent = share.agent();
        if (slots != share.slots) {
            agent.free = agent.free.plus(share.job().terms().needs(), share.slots - slots);
            share.slots = slots;
        }
    }

    /** Frees the slots that have no task left, after tasks were taken from the share. */
    public void shrink(Share share) {
        RoaringBitmap held = share.held();
        setSlots(share, Math.min(share.slots, held.getCardinality()));
        share.started().keySet().removeIf(task -> !held.contains(task));
        changed.add(share.agent());
        if (held.isEmpty()) {
            long job = share.job().id();
            share.agent().shares.remove(job);
            sharesOfJob.computeIfPresent(job, (_, shares) -> shares.remove(share) && shares.isEmpty() ? null : shares);
        }
    }

    /** How many of the job's tasks are known to have started. */
    public long running(Job job) {
        long running = 0;
        for (Share share : shares(job)) {
            running += share.started().size();
        }
        return running;
    }

    /** Has the next round look at this agent. */
    public void revisit(Agent agent) {
        changed.add(agent);
    }

    /** The connected agents that may have room for more since the last call; or all of them. */
    public List<Agent> takeChanged(boolean all) {
        List<Agent> connected = new ArrayList<>(all ? agents.values() : changed);
        connected.removeIf(agent -> !agent.connected());
        changed.clear();
        return connected;
    }

    /** The agents to store by name; an empty value removes one. */
    public Map<String, Optional<AgentProfile>> takeUnsaved() {
        Map<String, Optional<AgentProfile>> taken = new LinkedHashMap<>(unsaved);
        unsaved.clear();
        return taken;
    }
}
