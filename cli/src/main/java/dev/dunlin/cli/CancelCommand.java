package dev.dunlin.cli;

import dev.dunlin.cli.show.Terminal;
import dev.dunlin.cli.show.Words;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "cancel",
        header = "Cancel a job, or one task.",
        description = "Running tasks get SIGTERM, and after their grace SIGKILL, with all that they started.")
final class CancelCommand implements Callable<Integer> {
    @Mixin
    JobArgument job;

    @Parameters(index = "1", arity = "0..1", paramLabel = "TASK", description = "Only this task.")
    @Nullable
    Integer task;

    @Override
    public Integer call() {
        try (PoolAccess pool = PoolAccess.open()) {
            long tasks = pool.api().cancel(job.id, task).tasks();
            Terminal.say(
                    tasks == 0
                            ? "Nothing to cancel: " + (task == null ? "" : "task " + task + " of ") + "job " + job.id
                                    + " has ended."
                            : "Cancelling " + Words.tasks(tasks) + " of job " + job.id + ".");
        }
        return Main.SUCCESS;
    }
}
