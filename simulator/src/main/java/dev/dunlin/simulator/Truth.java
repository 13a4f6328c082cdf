package dev.dunlin.simulator;

import dev.dunlin.core.job.Job;
import dev.dunlin.core.prediction.HostTimes;
import dev.dunlin.core.prediction.Oracle;
import dev.dunlin.protocol.AgentFacts;
import dev.dunlin.protocol.TaskFacts;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongFunction;

/** How long tasks really run. The core sees this only if it is to have an oracle. */
final class Truth implements Oracle {
    private record Pair(Behaviour behaviour, TaskFacts task, String machine) {}

    private final LongFunction<Submission.Part> parts;
    private final Map<String, Map<String, Object>> facts = new LinkedHashMap<>();
    private final Map<Pair, Double> evaluated = new HashMap<>();
    private final IdentityHashMap<Submission.Part, Double> means = new IdentityHashMap<>();
    private final IdentityHashMap<Submission.Part, Long> usual = new IdentityHashMap<>();

    Truth(List<Machine> machines, LongFunction<Submission.Part> parts) {
        this.parts = parts;
        machines.forEach(machine -> facts.put(machine.name(), AgentFacts.of(machine.profile(), machine.facts())));
    }

    /** Load aside. */
    double slowness(Submission.Part part, String machine) {
        Behaviour behaviour = part.behaviour();
        Map<String, Object> its = Objects.requireNonNull(facts.get(machine));
        return behaviour.slowness() == null
                ? behaviour.slownessOn(its, part.terms().task())
                : evaluated.computeIfAbsent(
                        new Pair(behaviour, part.terms().task(), machine),
                        pair -> behaviour.slownessOn(its, pair.task()));
    }

    private double meanMillis(Submission.Part part) {
        return means.computeIfAbsent(
                part,
                _ -> Arrays.stream(part.runMillis())
                        .filter(millis -> millis != Submission.NOT_RUN)
                        .average()
                        .orElse(0));
    }

    @Override
    public HostTimes hostTimes(Job job) {
        Submission.Part part = parts.apply(job.id());
        double mean = meanMillis(part);
        return host -> mean * slowness(part, host.name()) * part.behaviour().slownessAt(host.load());
    }

    @Override
    public long usualMillis(Job job) {
        return usual.computeIfAbsent(parts.apply(job.id()), part -> {
            double pace = facts.keySet().stream()
                    .mapToDouble(machine -> 1 / slowness(part, machine))
                    .average()
                    .orElse(1);
            return Math.max(1, Math.round(meanMillis(part) * part.behaviour().slownessAt(1) / pace));
        });
    }
}
