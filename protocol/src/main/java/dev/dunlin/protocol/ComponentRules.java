package dev.dunlin.protocol;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNull;

import dev.dunlin.api.Component;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import dev.dunlin.api.Step;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Checks what steps say of their data, and of running together. */
public final class ComponentRules {
    private ComponentRules() {}

    /** Whether the job's steps are placed as a whole, at submission. */
    public static boolean planned(JobSpec job) {
        return job.work().stream().anyMatch(work -> Component.of(work).callsForPlan());
    }

    /** For a job whose steps have been checked otherwise. */
    static void check(JobSpec job) {
        if (Component.of(job).callsForPlan()) {
            throw badInput("Only the steps of a workflow can take data from each other, or run together.");
        }
        Options whole = job.options();
        if ((whole.deadlineMillis() != 0 || whole.least() != null)
                && Stream.concat(Stream.of(job), job.steps().stream())
                        .anyMatch(work -> !Component.of(work).equals(Component.NONE))) {
            throw badInput(
                    "--pool, 'data' and 'together' rule out --deadline and --least, which choose pools themselves.");
        }
        if (!planned(job)) {
            return;
        }
        if (job.steps().size() > Limits.COMPONENTS) {
            throw new DunlinException(
                    DunlinException.Code.TOO_LARGE,
                    "A job that uses 'data' or 'together' may have at most " + Limits.COMPONENTS + " steps.");
        }
        if (whole.budget() != null
                && job.steps().stream().anyMatch(work -> Component.of(work).together() != null)) {
            throw badInput("A budget may hold single tasks back, and so rules out 'together'.");
        }
        Map<String, JobSpec> byName = new HashMap<>();
        job.steps().forEach(work -> byName.put(step(work).name(), work));
        Map<String, Step> firstOfGroup = new HashMap<>();
        for (int i = 0; i < job.steps().size(); i++) {
            JobSpec work = job.steps().get(i);
            try {
                checkData(work, byName);
                String group = Component.of(work).together();
                if (group != null) {
                    checkMember(work, firstOfGroup.computeIfAbsent(group, name -> step(work)));
                }
            } catch (DunlinException e) {
                throw new StepGraph.Mistake(
                        i, e.code(), "The step '" + step(work).name() + "' " + e.getMessage());
            }
        }
    }

    private static Step step(JobSpec work) {
        return requireNonNull(work.step());
    }

    private static void checkData(JobSpec work, Map<String, JobSpec> byName) {
        Component component = Component.of(work);
        for (String name : component.data().keySet()) {
            JobSpec source = byName.get(name);
            if (source == null) {
                throw badInput("takes data from '" + name + "', but there is no such step."
                        + Spelling.hint(name, byName.keySet()));
            }
            if (name.equals(step(work).name())) {
                throw badInput("takes data from itself.");
            }
            boolean beside = component.together() != null
                    && component.together().equals(Component.of(source).together());
            if (!beside && !step(work).upstream().contains(name)) {
                throw badInput("takes data from '" + name + "', but neither waits for it nor runs together with it.");
            }
        }
    }

    private static void checkMember(JobSpec work, Step first) {
        Step step = step(work);
        Options options = work.options();
        if (!step.afterEach().isEmpty()) {
            throw badInput("starts all its tasks at once, which rules out 'after-each'.");
        }
        if (!Set.copyOf(step.after()).equals(Set.copyOf(first.after())) || step.when() != first.when()) {
            throw badInput("runs together with '" + first.name() + "', so both need the same 'after' and 'when'.");
        }
        if (options.nodes() > 1 || options.maxRunning() > 0 || options.preemptible() || options.cpuRange() != null) {
            throw badInput(
                    "starts all its tasks at once, which rules out 'nodes', 'max-running', 'preemptible' and a range of CPUs.");
        }
        if (new Sweep(work).size() > Limits.TASKS_TOGETHER) {
            throw badInput("starts all its tasks at once, and so may have at most " + Limits.TASKS_TOGETHER + ".");
        }
    }
}
