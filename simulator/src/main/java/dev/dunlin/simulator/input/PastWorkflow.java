package dev.dunlin.simulator.input;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Step;
import dev.dunlin.protocol.Describer;
import dev.dunlin.protocol.TaskFacts;
import dev.dunlin.simulator.Submission;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A workflow that a pool has run, cut down to the tasks that did run. */
public final class PastWorkflow {
    private record Ran(JobSpec definition, long[] runMillis) {}

    private final Map<String, Ran> ran = new LinkedHashMap<>();
    private final Map<String, Step> leftOut = new HashMap<>();

    /** @param runMillis of each task of the step, or {@link Submission#NOT_RUN} */
    public void add(JobSpec definition, long[] runMillis) {
        Step step = requireNonNull(definition.step());
        if (Arrays.stream(runMillis).allMatch(millis -> millis == Submission.NOT_RUN)) {
            leftOut.put(step.name(), step);
        } else {
            ran.put(step.name(), new Ran(definition, runMillis));
        }
    }

    /** Empty if no task ran. */
    public Optional<Submission> submission(long atMillis) {
        List<JobSpec> steps = ran.values().stream().map(this::standIn).toList();
        return steps.isEmpty()
                ? Optional.empty()
                : Optional.of(Submission.workflow(
                        atMillis, steps, name -> requireNonNull(ran.get(name)).runMillis()));
    }

    /** A definition comes without its rows, so an array gives the step its size. */
    private JobSpec standIn(Ran step) {
        // Rules see the program, and predictions the kind. As a command, a kind mostly stands for both.
        String program = TaskFacts.of(step.definition()).program();
        String kind = Describer.kind(step.definition());
        return (kind.startsWith(program + " ") || kind.startsWith(program + ";")
                        ? JobSpec.shell(kind)
                        : JobSpec.command(program))
                .array("1-" + step.runMillis().length)
                .options(step.definition().options())
                .as(relinked(requireNonNull(step.definition().step())));
    }

    /** In place of a step that is left out, it waits for all that that one did. What ran has met its condition. */
    private Step relinked(Step step) {
        List<String> paired = step.afterEach().stream().filter(ran::containsKey).toList();
        Deque<String> due = new ArrayDeque<>(step.after());
        step.afterEach().stream().filter(leftOut::containsKey).forEach(due::add);
        Set<String> seen = new LinkedHashSet<>();
        while (!due.isEmpty()) {
            String name = due.remove();
            Step absent = leftOut.get(name);
            if (seen.add(name) && absent != null) {
                due.addAll(absent.upstream());
            }
        }
        return new Step(step.name(), seen.stream().filter(ran::containsKey).toList(), paired, Step.When.ALWAYS, 0);
    }
}
