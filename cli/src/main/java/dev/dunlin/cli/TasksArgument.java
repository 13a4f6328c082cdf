package dev.dunlin.cli;

import dev.dunlin.api.Affected;
import dev.dunlin.api.IndexRanges;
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

    /** Null unless the word is a number. */
    @Nullable
    Integer task() {
        return word != null && word.matches("\\d+")
                ? IndexRanges.parse(word).ranges().getFirst().first()
                : null;
    }

    /** Null for the whole job. */
    IndexRanges.@Nullable Range tasks(Api api) {
        Integer task = task();
        return word == null
                ? null
                : task != null
                        ? new IndexRanges.Range(task, task, 1)
                        : api.step(job.id, word).tasks();
    }

    Affected act(Api api, TaskAction action) {
        return word == null || task() != null ? api.act(action, job.id, task()) : api.actOnStep(action, job.id, word);
    }

    /** As in "task 3 of job 7". */
    String describe() {
        return (word == null ? "" : (task() != null ? "task " : "step ") + word + " of ") + "job " + job.id;
    }
}
