package dev.dunlin.cli.faults;

import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import java.util.List;

/**
 * What the tasks of a job do. It travels as the job's command, so an agent has only what the server told it.
 *
 * @param failing every so many tasks fail on their first attempt, and some of those on all
 */
record Behaviour(int usualMillis, int failing, int batch, boolean writes, Options options) {
    static Behaviour of(JobSpec definition) {
        List<String> words = definition.command();
        return new Behaviour(
                Integer.parseInt(words.get(0)),
                Integer.parseInt(words.get(1)),
                Integer.parseInt(words.get(2)),
                Boolean.parseBoolean(words.get(3)),
                definition.options());
    }

    JobSpec spec(int tasks) {
        return JobSpec.command("" + usualMillis, "" + failing, "" + batch, "" + writes)
                .array("1-" + tasks)
                .options(options);
    }

    /** A straggler now and then makes the server take backlogs back. */
    long millis(int task) {
        return task == 20 ? 1500 : usualMillis * (1L + task % 2);
    }

    boolean fails(int task, int attempt) {
        return task % failing == 0 && (attempt == 1 || task % 4 == 0);
    }
}
