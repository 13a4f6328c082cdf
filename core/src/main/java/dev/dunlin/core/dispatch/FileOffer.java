package dev.dunlin.core.dispatch;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.protocol.Holdings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Those agents of a group that would take equally long to get a job's inputs. */
record FileOffer(Vacancies.Group group, List<Agent> members, double transferSeconds) implements AgentOffer {
    /** For as long as no agent on offer has measured its own. */
    private static final double ASSUMED_BYTES_PER_SECOND = 100e6;

    /** Agents are told apart by their files only here, so that jobs without inputs pay nothing for it. */
    static List<FileOffer> of(List<Vacancies.Group> groups, long job, Holdings.Needs needs) {
        List<Agent> all =
                groups.stream().flatMap(group -> group.agents.stream()).toList();
        double usual = all.stream()
                .mapToDouble(FileOffer::bandwidth)
                .filter(known -> known > 0)
                .average()
                .orElse(ASSUMED_BYTES_PER_SECOND);
        Map<String, Long> inputs = new HashMap<>(needs.files());
        for (String step : needs.steps()) {
            // What no agent on offer holds is as far from one as from another.
            String key = Holdings.keyOfStep(job, step);
            inputs.put(
                    key,
                    all.stream()
                            .mapToLong(agent -> agent.holdings().getOrDefault(key, 0L))
                            .sum());
        }
        List<FileOffer> offers = new ArrayList<>();
        for (Vacancies.Group group : groups) {
            Map<Double, List<Agent>> bySeconds = new LinkedHashMap<>();
            for (Agent agent : group.agents) {
                double bandwidth = bandwidth(agent);
                bySeconds
                        .computeIfAbsent(
                                missingBytes(agent, inputs) / (bandwidth > 0 ? bandwidth : usual),
                                _ -> new ArrayList<>())
                        .add(agent);
            }
            bySeconds.forEach((seconds, members) -> offers.add(new FileOffer(group, members, seconds)));
        }
        return offers;
    }

    private static double bandwidth(Agent agent) {
        return agent.facts().get(Holdings.BANDWIDTH) instanceof Number number ? number.doubleValue() : 0;
    }

    private static long missingBytes(Agent agent, Map<String, Long> inputs) {
        long missing = 0;
        for (Map.Entry<String, Long> input : inputs.entrySet()) {
            missing += Math.max(0, input.getValue() - agent.holdings().getOrDefault(input.getKey(), 0L));
        }
        return missing;
    }
}
