package dev.dunlin.core.fleet;

import dev.dunlin.api.AgentState;
import dev.dunlin.api.AgentStatus;
import dev.dunlin.core.job.Job;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Resources;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The server's view of one agent. */
public final class Agent {
    enum Presence {
        CONNECTED,
        UNREACHABLE,
        LOST,
        STOPPED
    }

    private final AgentProfile profile;
    final Map<Long, Share> shares = new LinkedHashMap<>();
    Resources free;
    Presence presence = Presence.UNREACHABLE;
    long heardAtMillis;

    Agent(AgentProfile profile, long now) {
        this.profile = profile;
        free = profile.resources();
        heardAtMillis = now;
    }

    public String name() {
        return profile.name();
    }

    public AgentProfile profile() {
        return profile;
    }

    public Resources free() {
        return free;
    }

    public boolean connected() {
        return presence == Presence.CONNECTED;
    }

    /** Whether its lease still runs. */
    public boolean member() {
        return presence == Presence.CONNECTED || presence == Presence.UNREACHABLE;
    }

    /** Whether it takes this job's tasks at all, room aside. */
    public boolean serves(Job job) {
        return profile.embeddedJob() == (job.terms().embedded() ? job.id() : 0);
    }

    public List<Share> shares() {
        return List.copyOf(shares.values());
    }

    public @Nullable Share share(long job) {
        return shares.get(job);
    }

    public AgentStatus status() {
        AgentState state = switch (presence) {
            case CONNECTED -> free.milliCpus() > 0 ? AgentState.AVAILABLE : AgentState.BUSY;
            case UNREACHABLE -> AgentState.UNREACHABLE;
            case LOST -> AgentState.LOST;
            case STOPPED -> AgentState.STOPPED;
        };
        Resources all = profile.resources();
        Resources used = all.plus(free, -1);
        int running = shares.values().stream().mapToInt(Share::slots).sum();
        return new AgentStatus(
                name(),
                state,
                all.cpus(),
                used.cpus(),
                all.memoryBytes(),
                used.memoryBytes(),
                all.named(),
                used.named(),
                running);
    }
}
