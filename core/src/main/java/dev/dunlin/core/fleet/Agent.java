package dev.dunlin.core.fleet;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.AgentState;
import dev.dunlin.api.AgentStatus;
import dev.dunlin.core.matching.AgentClass;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Holdings;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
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
    final NavigableMap<Long, Resources> releases = new TreeMap<>();
    Map<String, Object> facts;
    Map<String, Long> holdings = Map.of();

    @Nullable
    AgentClass agentClass;

    Resources free;
    Presence presence = Presence.UNREACHABLE;
    long heardAtMillis;
    long turn;

    Agent(AgentProfile profile, long now) {
        this.profile = profile;
        facts = AgentFacts.of(profile, Map.of());
        free = profile.resources();
        heardAtMillis = now;
    }

    public String name() {
        return profile.name();
    }

    public AgentProfile profile() {
        return profile;
    }

    public Map<String, Object> facts() {
        return facts;
    }

    /** The bytes that it has cached, by the keys of {@link Holdings}. */
    public Map<String, Long> holdings() {
        return holdings;
    }

    /** Only an agent that is connected has one. */
    public AgentClass agentClass() {
        return requireNonNull(agentClass);
    }

    public Resources free() {
        return free;
    }

    /** What is expected to become free, and when. Slots without an expected end are not here. */
    public NavigableMap<Long, Resources> releases() {
        return releases;
    }

    /** Higher for an agent that was given a slot more recently. */
    public long turn() {
        return turn;
    }

    public boolean connected() {
        return presence == Presence.CONNECTED;
    }

    /** Whether its lease still runs. */
    public boolean member() {
        return presence == Presence.CONNECTED || presence == Presence.UNREACHABLE;
    }

    /** Whether it takes such tasks now, room aside. */
    public boolean serves(Shape shape) {
        return agentClass != null && shape.fits(agentClass) && !shape.aside().containsKey(name());
    }

    /** A copy. */
    public List<Share> shares() {
        return new ArrayList<>(shares.values());
    }

    public @Nullable Share share(long job) {
        return shares.get(job);
    }

    /** @param reason why it is set aside, if it is */
    public AgentStatus status(@Nullable String reason) {
        AgentState state = switch (presence) {
            case CONNECTED ->
                reason != null ? AgentState.ASIDE : free.milliCpus() > 0 ? AgentState.AVAILABLE : AgentState.BUSY;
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
                running,
                facts,
                profile.accept(),
                profile.prefer(),
                reason);
    }
}
