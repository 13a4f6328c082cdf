package dev.dunlin.protocol;

import static java.util.Objects.requireNonNull;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import dev.dunlin.api.Staging;
import dev.dunlin.api.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Checks the steps of one submission, numbers their tasks, and puts them in the order in which they should start. */
public final class StepGraph {
    /** A step whose time is unknown counts as this long. If none is known, the longest chain of steps goes first. */
    private static final long UNKNOWN_MILLIS = 60_000;

    /** A mistake in one step, so that the reader of a file can say where that is. */
    public static final class Mistake extends DunlinException {
        private static final long serialVersionUID = 1;

        private final int position;

        public Mistake(int position, Code code, String message) {
            super(code, message);
            this.position = position;
        }

        /** From 0, among the steps as they were given. */
        public int position() {
            return position;
        }
    }

    private final List<JobSpec> specs;
    private final Map<String, Integer> positions = new HashMap<>();
    private final long[] tasks;
    private final List<List<Integer>> upstream = new ArrayList<>();
    private final int[] sorted;

    /** @param earlier how many tasks a step has that the job holds already; 0 if it holds none of that name */
    public StepGraph(List<JobSpec> specs, ToLongFunction<String> earlier) {
        this.specs = specs;
        if (specs.size() > Limits.STEPS) {
            throw new DunlinException(
                    DunlinException.Code.TOO_LARGE, "A job may have at most " + Limits.STEPS + " steps.");
        }
        tasks = new long[specs.size()];
        for (int i = 0; i < specs.size(); i++) {
            if (specs.get(i).step() == null) {
                throw new Mistake(i, DunlinException.Code.BAD_INPUT, "Step " + (i + 1) + " has no name.");
            }
            if (positions.put(step(i).name(), i) != null || earlier.applyAsLong(step(i).name()) > 0) {
                throw mistake(i, "has the same name as an earlier one.");
            }
            tasks[i] = new Sweep(specs.get(i)).size();
        }
        Limits.checkTasks("The job", LongStream.of(tasks).sum(), Limits.TASKS_PER_JOB);
        for (int i = 0; i < specs.size(); i++) {
            upstream.add(link(i, earlier));
        }
        sorted = sort();
    }

    private Step step(int position) {
        return requireNonNull(specs.get(position).step());
    }

    private Mistake mistake(int position, String what) {
        return new Mistake(
                position,
                DunlinException.Code.BAD_INPUT,
                "The step '" + step(position).name() + "' " + what);
    }

    private List<Integer> link(int position, ToLongFunction<String> earlier) {
        Step step = step(position);
        Set<String> elementwise = Set.copyOf(step.afterEach());
        List<Integer> found = new ArrayList<>();
        for (String name : step.upstream()) {
            Integer other = positions.get(name);
            long theirs = other == null ? earlier.applyAsLong(name) : tasks[other];
            if (theirs == 0) {
                throw mistake(
                        position,
                        "waits for '" + name + "', but there is no such step."
                                + Spelling.hint(name, positions.keySet()));
            }
            if (elementwise.contains(name) && theirs != tasks[position]) {
                throw mistake(
                        position,
                        "has " + tasks[position] + " tasks and '" + name + "' has " + theirs
                                + ", so they cannot be paired. Give them the same sweep, or wait for the whole step.");
            }
            if (other != null) {
                found.add(other);
            }
        }
        checkReferences(
                position, name -> positions.containsKey(name) ? tasks[positions.get(name)] : earlier.applyAsLong(name));
        if (step.when() == Step.When.FAILURE && step.upstream().isEmpty()) {
            throw mistake(position, "runs on failure, but waits for no step that could fail.");
        }
        return found;
    }

    /** @param sizes how many tasks a step has; 0 if there is none of that name */
    private void checkReferences(int position, ToLongFunction<String> sizes) {
        JobSpec spec = specs.get(position);
        Predicate<String> isStep = name -> sizes.applyAsLong(name) > 0;
        checkSources(position, new CommandTemplate(spec, isStep), sizes);
        Staging staging = spec.options().staging();
        if (staging.in().isEmpty() && staging.out().isEmpty()) {
            return;
        }
        List<String> names = new Sweep(spec).names();
        Function<List<String>, CommandTemplate> parse =
                paths -> new CommandTemplate(JobSpec.command(paths).table(names, List.of()), isStep);
        Set<Reference> inInputs = parse.apply(staging.in()).references();
        if (!inInputs.isEmpty()) {
            throw mistake(
                    position,
                    "has " + inInputs.iterator().next()
                            + " in 'in', whose files are sent at submission. It gets the files of the steps that it waits for without that.");
        }
        CommandTemplate out = parse.apply(staging.out());
        for (Reference reference : out.references()) {
            if (reference.asFile()) {
                throw mistake(position, "has " + reference + " in 'out', and that file does not come back.");
            }
        }
        checkSources(position, out, sizes);
    }

    private void checkSources(int position, CommandTemplate template, ToLongFunction<String> sizes) {
        Step step = step(position);
        Set<String> whole = Set.copyOf(step.after());
        Set<String> paired = Set.copyOf(step.afterEach());
        for (Reference reference : template.references()) {
            if (paired.contains(reference.step())) {
                continue;
            }
            if (!whole.contains(reference.step())) {
                throw mistake(position, "uses " + reference + ", but does not wait for '" + reference.step() + "'.");
            }
            long values = sizes.applyAsLong(reference.step());
            if (values > 1 && !reference.asFile() && template.embeds(reference)) {
                throw mistake(
                        position,
                        "has " + reference + " within an argument, but it stands for " + values
                                + " values. Make it an argument of its own, or write "
                                + new Reference(reference.step(), reference.key(), true) + ".");
            }
        }
    }

    /** Each step comes before all that it waits for. */
    private int[] sort() {
        int[] dependents = new int[specs.size()];
        upstream.forEach(others -> others.forEach(other -> dependents[other]++));
        int[] order = new int[specs.size()];
        int count = 0;
        for (int i = 0; i < order.length; i++) {
            if (dependents[i] == 0) {
                order[count++] = i;
            }
        }
        for (int next = 0; next < count; next++) {
            for (int other : upstream.get(order[next])) {
                if (--dependents[other] == 0) {
                    order[count++] = other;
                }
            }
        }
        if (count < order.length) {
            throw cycle(dependents);
        }
        return order;
    }

    /** Each step that is left has a dependent that is left, so following those must come round. */
    private Mistake cycle(int[] dependents) {
        Map<Integer, Integer> dependent = new TreeMap<>();
        for (int i = 0; i < dependents.length; i++) {
            for (int other : dependents[i] > 0 ? upstream.get(i) : List.<Integer>of()) {
                dependent.put(other, i);
            }
        }
        List<Integer> path = new ArrayList<>();
        Set<Integer> seen = new HashSet<>();
        int at = dependent.keySet().iterator().next();
        for (; seen.add(at); at = requireNonNull(dependent.get(at))) {
            path.add(at);
        }
        List<Integer> round = new ArrayList<>(path.subList(path.indexOf(at), path.size()));
        round.add(at);
        Collections.reverse(round);
        String names = round.stream().limit(10).map(each -> step(each).name()).collect(Collectors.joining(" after "));
        return mistake(
                at,
                "waits for itself: " + names + (round.size() > 10 ? " after …" : "") + ". Remove one of these links.");
    }

    /**
     * The steps with their tasks numbered, in the order given, from {@code firstTask} on. The one with the longest
     * expected path to the end of the job comes first, and each comes after all that it waits for.
     */
    public List<JobSpec> byCriticalPath(int firstTask) {
        long[] path = new long[specs.size()];
        for (int position : sorted) {
            Options options = specs.get(position).options();
            path[position] += options.estimateMillis() > 0 ? options.estimateMillis() : UNKNOWN_MILLIS;
            upstream.get(position).forEach(other -> path[other] = Math.max(path[other], path[position]));
        }
        List<JobSpec> numbered = new ArrayList<>();
        long next = firstTask;
        for (int i = 0; i < specs.size(); i++) {
            numbered.add(specs.get(i).as(step(i).startingAt((int) next)));
            next += tasks[i];
        }
        Limits.checkTasks("The job", next - 1, Limits.TASKS_PER_JOB);
        return IntStream.range(0, specs.size())
                .boxed()
                .sorted(Comparator.comparingLong(i -> -path[i]))
                .map(numbered::get)
                .toList();
    }
}
