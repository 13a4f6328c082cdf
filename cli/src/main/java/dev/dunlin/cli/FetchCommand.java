package dev.dunlin.cli;

import dev.dunlin.api.Fetched;
import dev.dunlin.cli.show.Terminal;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "fetch",
        sortOptions = false,
        header = "Bring the files that a job's tasks made into a folder, and print their names.",
        description = "A name that several tasks made goes under task-N/ for each of them.")
final class FetchCommand implements Callable<Integer> {
    @Mixin
    JobArgument job;

    @Parameters(index = "1", arity = "0..1", paramLabel = "TASK", description = "Only this task's files.")
    @Nullable
    Integer task;

    @Mixin
    FetchOptions options;

    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        try (PoolAccess pool = PoolAccess.open()) {
            boolean finished =
                    task != null || pool.api().status(job.id).counts().finished();
            Fetched fetched =
                    options.fetch(pool.api(), job.id, pool.api().files().list(job.id, task));
            if (json.wanted) {
                json.print(fetched);
            } else {
                fetched.written().forEach(name -> Terminal.write(FetchOptions.printable(name) + "\n"));
                Terminal.flush();
            }
            if (!finished) {
                Terminal.say("Job " + job.id + " has not finished, so more files may come.");
            } else if (fetched.equals(Fetched.NOTHING)) {
                Terminal.say("No files have come back from " + (task == null ? "job " + job.id : "task " + task) + ".");
            }
            return options.report(job.id, fetched);
        }
    }
}
