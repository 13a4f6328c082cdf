package dev.dunlin.cli;

import dev.dunlin.api.Affected;
import dev.dunlin.api.TaskAction;
import dev.dunlin.client.http.Api;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A job, and which of its tasks a command acts on. */
final class TasksArgument {
    @Mixin
    JobArgument job;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "TASK",
            description = "Only the task of this number, or the step of this name.")
    @Nullable
    String word;

    private boolean isTask() {
        return word != null && word.matches("\\d{1,9}|1\\d{9}");
    }

    Affected act(Api api, TaskAction action) {
        return word == null
                ? api.act(action, job.id, null)
                : isTask() ? api.act(action, job.id, Integer.valueOf(word)) : api.actOnStep(action, job.id, word);
    }

    /** As in "task 3 of job 7". */
    String describe() {
        return (word == null ? "" : (isTask() ? "task " : "step ") + word + " of ") + "job " + job.id;
    }
}
