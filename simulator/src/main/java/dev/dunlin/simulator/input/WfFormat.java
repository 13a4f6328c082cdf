package dev.dunlin.simulator.input;

import static dev.dunlin.api.DunlinException.badInput;
import static java.util.Objects.requireNonNull;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Options;
import dev.dunlin.api.Step;
import dev.dunlin.protocol.wire.Json;
import dev.dunlin.simulator.Submission;
import dev.dunlin.simulator.Workload;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** A recorded run of a workflow in WfFormat 1.5. Each task becomes a step whose estimate is its recorded run time. */
public final class WfFormat {
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z][\\w-]{0,99}");

    /** The name of each task's step, by the task's id. */
    private final Map<String, String> names = new LinkedHashMap<>();

    private final Map<String, Set<String>> parents = new HashMap<>();
    private final Map<String, Options> recorded = new HashMap<>();

    private WfFormat() {}

    /** Goes by the name, since a trace may come from a pipe, which can be read only once. */
    public static boolean isNameOf(Path file) {
        return file.toString().matches("(?is).*\\.json(\\.gz)?");
    }

    public static Workload read(Path file) {
        StringBuilder text = new StringBuilder();
        InputFile.eachLine(file, line -> {
            Limits.checkBytes("The workflow", (long) text.length() + line.length(), Limits.REQUEST_BYTES);
            text.append(line).append('\n');
        });
        try {
            return new Workload(List.of(new WfFormat().submission(Json.MAPPER.readTree(text.toString()))), 0);
        } catch (JacksonException e) {
            throw badInput(InputFile.placeOf(e, file) + ": This is not WfFormat 1.5. " + e.getOriginalMessage());
        } catch (DunlinException e) {
            throw badInput(file + ": " + e.getMessage());
        }
    }

    private Submission submission(JsonNode root) {
        JsonNode tasks = tasks(root, "specification");
        tasks.forEach(this::declare);
        for (JsonNode task : tasks) {
            String name = name(task.path("id"));
            task.path("parents").forEach(parent -> parentsOf(name).add(name(parent)));
            task.path("children").forEach(child -> parentsOf(name(child)).add(name));
        }
        tasks(root, "execution").forEach(this::addRun);
        List<JobSpec> steps = new ArrayList<>();
        names.forEach((id, name) -> {
            Options options = recorded.get(name);
            if (options == null) {
                throw badInput("The task '" + id + "' has no run time under workflow.execution.tasks.");
            }
            steps.add(JobSpec.command(name)
                    .options(options)
                    .as(new Step(name, List.copyOf(parentsOf(name)), List.of(), Step.When.SUCCESS, 0)));
        });
        return Submission.workflow(
                0, steps, name -> new long[] {requireNonNull(recorded.get(name)).estimateMillis()});
    }

    private static JsonNode tasks(JsonNode root, String part) {
        JsonNode tasks = root.path("workflow").path(part).path("tasks");
        if (!tasks.isArray() || tasks.isEmpty()) {
            throw badInput("This is not a recorded run in WfFormat 1.5: it has no workflow." + part + ".tasks.");
        }
        return tasks;
    }

    private void declare(JsonNode task) {
        String id = task.path("id").asString("");
        if (id.isEmpty()) {
            throw badInput("Task " + (names.size() + 1) + " has no id.");
        }
        // An id may be any text. The number keeps apart those that differ only in what a step's name cannot hold.
        String name = PLAIN_NAME.matcher(id).matches()
                ? id
                : "_" + names.size() + "-"
                        + id.substring(Math.max(0, id.length() - 80)).replaceAll("\\W", "_");
        if (names.put(id, name) != null) {
            throw badInput("Two tasks have the id '" + id + "'.");
        }
    }

    private String name(JsonNode id) {
        String name = names.get(id.asString(""));
        if (name == null) {
            throw badInput("No task under workflow.specification.tasks has the id '" + id.asString("") + "'.");
        }
        return name;
    }

    private Set<String> parentsOf(String name) {
        return parents.computeIfAbsent(name, _ -> new LinkedHashSet<>());
    }

    private void addRun(JsonNode task) {
        String name = name(task.path("id"));
        JsonNode seconds = task.path("runtimeInSeconds");
        if (!seconds.isNumber() || seconds.asDouble() < 0) {
            throw badInput("The task " + task.path("id") + " needs a runtimeInSeconds of 0 or more.");
        }
        Options options = Options.builder()
                .user("workflow")
                .cpus(task.hasNonNull("coreCount") ? task.path("coreCount").asDouble() : 1)
                // An estimate of 0 would mean that the time is unknown.
                .estimate(Duration.ofMillis(Math.max(1, Math.round(seconds.asDouble() * 1000))))
                .build();
        if (recorded.put(name, options) != null) {
            throw badInput("The task " + task.path("id") + " has two recorded runs.");
        }
    }
}
