package dev.dunlin.simulator;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjDoubleConsumer;

/** Follows each machine's load, and tells the tasks that mind it when their pace changes. */
final class Crowding<T> {
    private record Pace(Behaviour behaviour, double slowness) {}

    private final class Crowd {
        final long milliCpus;
        final Map<T, Pace> sensitive = new LinkedHashMap<>();
        long usedMilliCpus;

        Crowd(Machine machine) {
            milliCpus = machine.profile().resources().milliCpus();
        }
    }

    private final Map<String, Crowd> crowds = new HashMap<>();
    private final Set<Crowd> changed = new LinkedHashSet<>();

    /** Until {@link #settle}, the task counts as running at the pace of an idle machine. */
    void add(Machine machine, T task, Submission.Part part) {
        Crowd crowd = crowds.computeIfAbsent(machine.name(), _ -> new Crowd(machine));
        if (part.behaviour().contention() > 0) {
            crowd.sensitive.put(task, new Pace(part.behaviour(), 1));
        }
        use(crowd, part, 1);
    }

    void remove(Machine machine, T task, Submission.Part part) {
        Crowd crowd = requireNonNull(crowds.get(machine.name()));
        crowd.sensitive.remove(task);
        use(crowd, part, -1);
    }

    private void use(Crowd crowd, Submission.Part part, int tasks) {
        crowd.usedMilliCpus += tasks * part.terms().task().needs().milliCpus();
        if (!crowd.sensitive.isEmpty()) {
            changed.add(crowd);
        }
    }

    /** @param stretcher gets each task whose pace has changed, and what to multiply its remaining time by */
    void settle(ObjDoubleConsumer<T> stretcher) {
        for (Crowd crowd : changed) {
            double load = (double) crowd.usedMilliCpus / (double) crowd.milliCpus;
            crowd.sensitive.replaceAll((task, old) -> {
                double slowness = old.behaviour().slownessAt(load);
                if (slowness != old.slowness()) {
                    stretcher.accept(task, slowness / old.slowness());
                }
                return new Pace(old.behaviour(), slowness);
            });
        }
        changed.clear();
    }
}
