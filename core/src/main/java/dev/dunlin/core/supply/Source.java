package dev.dunlin.core.supply;

import dev.dunlin.api.Allocation;
import dev.dunlin.api.ProviderSpec;
import dev.dunlin.api.Units;
import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.matching.Matchmaker;
import dev.dunlin.core.matching.Prospect;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.Attributes;
import dev.dunlin.protocol.Resources;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A provider, and what its next agent is expected to be. What its definition leaves open counts as enough for anything
 * until an agent has shown otherwise, so just one machine is started to find out.
 */
record Source(Supply supply, Prospect prospect) {
    private static final Set<String> LEARNED = Set.of("os", "arch", "speed", "freeDisk");
    private static final long AMPLE_MILLI_CPUS = 1_000_000_000;
    private static final long AMPLE_BYTES = 1L << 60;

    static Source of(Supply supply, Matchmaker matchmaker) {
        ProviderSpec spec = supply.spec();
        Supply.Seen seen = supply.seen();
        Map<String, Object> facts = new TreeMap<>(Attributes.typed(spec.attributes()));
        facts.put("load", 0.0);
        facts.compute(AgentFacts.GROUP, (_, _) -> spec.group());
        Set<String> unknown = new HashSet<>();
        Resources resources;
        if (seen != null) {
            facts.putAll(seen.facts());
            resources = seen.resources();
        } else {
            unknown.addAll(LEARNED);
            resources = new Resources(
                    spec.cpus() == 0 ? AMPLE_MILLI_CPUS : spec.cpus() * 1000L,
                    spec.memoryBytes() == 0 ? AMPLE_BYTES : spec.memoryBytes(),
                    spec.resources());
        }
        AgentProfile profile = new AgentProfile(
                supply.name() + "-next",
                "",
                resources,
                0,
                0,
                spec.accept(),
                null,
                Stream.concat(Stream.of(supply.owner()), spec.allowUsers().stream())
                        .toList());
        return new Source(supply, new Prospect(matchmaker, profile, facts, unknown));
    }

    static Supply.Seen learn(Agent agent) {
        Map<String, Object> facts = new TreeMap<>(agent.facts());
        facts.keySet().retainAll(LEARNED);
        return new Supply.Seen(agent.profile().resources(), facts);
    }

    /** As {@link Prospect#lack}. */
    Optional<String> lack(Shape shape, long expectedMillis) {
        long wallMillis = supply.spec().wallTimeMillis();
        // The margin counts twice, since an agent takes a while to start too.
        if (wallMillis > 0 && expectedMillis > ProviderSpec.workMillis(ProviderSpec.workMillis(wallMillis))) {
            return Optional.of("have a wall time of " + Units.formatMillis(wallMillis)
                    + ", which is too short for a task of " + Units.formatMillis(expectedMillis));
        }
        return prospect.lack(shape);
    }

    boolean serves(Shape shape, long expectedMillis) {
        return supply.mode() == Supply.Mode.ON && lack(shape, expectedMillis).isEmpty();
    }

    /** The most agents that it could have besides those that have joined. */
    long stillToCome() {
        return Math.max(
                0,
                supply.spec().max()
                        - supply.allocations().stream()
                                .filter(each -> each.state() == Allocation.State.RUNNING)
                                .count());
    }
}
