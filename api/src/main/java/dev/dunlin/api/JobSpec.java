package dev.dunlin.api;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A submission: a command or Java code, and the sweep that makes tasks of it. Start from {@link #command} or
 * {@link #shell}.
 *
 * @param array indexes as for {@link IndexRanges}: a task for each, with {@code {index}}
 * @param params a task for each combination of values, with {@code {name}}; the last name changes fastest
 * @param columns the placeholders that each row fills. The empty name is {@code {}}.
 * @param rows a task for each, times the combinations of {@code params}
 * @param inputs a task for each, in a Java job
 * @param embedded whether only the agent that {@code dunlin run} starts for this job may run it
 * @param step its place in a workflow, if it is one of its steps
 * @param steps for a workflow, which has no command or sweep of its own
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record JobSpec(
        List<String> command,
        boolean shell,
        @Nullable JavaCode java,
        @Nullable String array,
        Map<String, List<String>> params,
        List<String> columns,
        List<List<String>> rows,
        List<byte[]> inputs,
        Options options,
        boolean embedded,
        @Nullable Step step,
        List<JobSpec> steps) {

    /** What JSON leaves out arrives as null. */
    public JobSpec {
        command = requireNonNullElse(command, List.of());
        params = requireNonNullElse(params, Map.of());
        columns = requireNonNullElse(columns, List.of());
        rows = requireNonNullElse(rows, List.of());
        inputs = requireNonNullElse(inputs, List.of());
        steps = requireNonNullElse(steps, List.of());
        options = requireNonNullElse(options, Options.DEFAULTS);
    }

    public static JobSpec command(String program, String... arguments) {
        return command(Stream.concat(Stream.of(program), Stream.of(arguments)).toList());
    }

    public static JobSpec command(List<String> command) {
        return single(List.copyOf(command), false);
    }

    /** A script for {@code /bin/sh}. The values of its placeholders stay data, however they are quoted. */
    public static JobSpec shell(String script) {
        return single(List.of(script), true);
    }

    private static JobSpec single(List<String> command, boolean shell) {
        return new JobSpec(
                command,
                shell,
                null,
                null,
                Map.of(),
                List.of(),
                List.of(),
                List.of(),
                Options.DEFAULTS,
                false,
                null,
                List.of());
    }

    public static JobSpec java(JavaCode code, List<byte[]> inputs, Options options) {
        return new JobSpec(
                List.of(), false, code, null, Map.of(), List.of(), List.of(), inputs, options, false, null, List.of());
    }

    /**
     * A job of several steps, each made with {@link #as}. Of the workflow's own options only the name, the user, {@code after}
     * and {@code open} count; its priority is added to those of its steps.
     */
    public static JobSpec workflow(List<JobSpec> steps) {
        if (steps.isEmpty()) {
            throw badInput("A workflow needs at least one step.");
        }
        return new JobSpec(
                List.of(),
                false,
                null,
                null,
                Map.of(),
                List.of(),
                List.of(),
                List.of(),
                Options.DEFAULTS,
                false,
                null,
                List.copyOf(steps));
    }

    /** The same work, as a step of a workflow. */
    public JobSpec as(@Nullable Step place) {
        return new JobSpec(command, shell, java, array, params, columns, rows, inputs, options, embedded, place, steps);
    }

    public JobSpec array(String indexes) {
        return new JobSpec(
                command, shell, java, indexes, params, columns, rows, inputs, options, embedded, step, steps);
    }

    public JobSpec param(String name, List<String> values) {
        Map<String, List<String>> more = new LinkedHashMap<>(params);
        if (more.put(name, List.copyOf(values)) != null) {
            throw badInput("The parameter '" + name + "' is given twice.");
        }
        return new JobSpec(command, shell, java, array, more, columns, rows, inputs, options, embedded, step, steps);
    }

    /** A task for each value, with {@code {}}. */
    public JobSpec each(Collection<String> values) {
        return table(List.of(""), values.stream().map(List::of).toList());
    }

    public JobSpec table(List<String> columns, List<List<String>> rows) {
        return new JobSpec(command, shell, java, array, params, columns, rows, inputs, options, embedded, step, steps);
    }

    public JobSpec options(Options options) {
        return new JobSpec(command, shell, java, array, params, columns, rows, inputs, options, embedded, step, steps);
    }

    public JobSpec embedded(boolean embedded) {
        return new JobSpec(command, shell, java, array, params, columns, rows, inputs, options, embedded, step, steps);
    }

    /** What is the same for all tasks. Rows and inputs are stored, and travel, with their own tasks. */
    public JobSpec definition() {
        return new JobSpec(
                command, shell, java, array, params, columns, List.of(), List.of(), options, embedded, step, List.of());
    }

    /** The steps of a workflow, or else the job itself. */
    public List<JobSpec> work() {
        return steps.isEmpty() ? List.of(this) : steps;
    }

    /** The same job, with the options of the whole and of each step changed alike. */
    public JobSpec changeOptions(UnaryOperator<Options> change) {
        return new JobSpec(
                command,
                shell,
                java,
                array,
                params,
                columns,
                rows,
                inputs,
                change.apply(options),
                embedded,
                step,
                steps.stream().map(each -> each.changeOptions(change)).toList());
    }

    /** The same job with each of its steps changed, or itself if it has none. */
    public JobSpec changeWork(UnaryOperator<JobSpec> change) {
        return steps.isEmpty()
                ? change.apply(this)
                : workflow(steps.stream().map(change).toList()).options(options).embedded(embedded);
    }

    /** Whether the job or any of its steps has files travel. All its tasks then get scratch directories. */
    public boolean stagesFiles() {
        return options.staging().stagesFiles() || steps.stream().anyMatch(JobSpec::stagesFiles);
    }

    /** The hashes of the uploaded files that it uses. */
    public List<String> blobs() {
        return work().stream()
                .flatMap(work -> Stream.concat(
                        work.java == null ? Stream.empty() : work.java.classPath().stream(),
                        work.options.staging().files().stream()
                                .filter(file -> !file.folder())
                                .map(TaskFile::hash)))
                .distinct()
                .toList();
    }

    /** Whether a task that has started can be paused. A process is suspended; a worker JVM is shared, and never is. */
    public boolean pausable() {
        return java == null;
    }

    /** Whether tasks can be added after submission. */
    public boolean appendable() {
        return java != null && java.function() == null && step == null;
    }

    /** Refuses text that no process could receive. */
    public static void checkText(String what, String text) {
        if (text.indexOf('\0') >= 0) {
            throw badInput(what + " contains a NUL character, which cannot be passed to a program.");
        }
    }
}
