package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Step;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options with which {@code submit} adds its work to an open job. */
final class Addition {
    @Option(
            names = "--into",
            paramLabel = "JOB",
            converter = JobArgument.Id.class,
            description = "Add the work to this open job.")
    @Nullable
    Long job;

    @Option(names = "--step", paramLabel = "NAME", description = "With --into, the name of the new step.")
    @Nullable
    String step;

    @Option(
            names = "--after-step",
            paramLabel = "NAME",
            split = ",",
            description = "With --step, wait for these steps of the job.")
    List<String> after = new ArrayList<>();

    @Option(
            names = "--after-each-step",
            paramLabel = "NAME",
            split = ",",
            description = "With --step, each task waits for its counterpart in these.")
    List<String> afterEach = new ArrayList<>();

    void check(boolean dryRun) {
        if (job == null && step != null) {
            throw badInput("--step goes with --into. For a new job with steps, use a job file.");
        }
        if (step == null && !(after.isEmpty() && afterEach.isEmpty())) {
            throw badInput("A step that waits for others needs a name. Give --into JOB and --step NAME too.");
        }
        if (job != null && dryRun) {
            throw badInput("--dry-run shows a new job, and does not go with --into.");
        }
    }

    JobSpec place(JobSpec work) {
        if (step == null) {
            return work;
        }
        if (!work.steps().isEmpty()) {
            throw badInput("The file names its own steps, and what they wait for. Leave out --step.");
        }
        return work.as(new Step(step, after, afterEach, Step.When.SUCCESS, 0));
    }
}
