package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.JobChange;
import dev.dunlin.api.JobStatus;
import dev.dunlin.cli.show.Terminal;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "update", sortOptions = false, header = "Change a job's priority or limit. Tasks that run go on.")
final class UpdateCommand implements Callable<Integer> {
    @Mixin
    JobArgument job;

    @Option(names = "--priority", paramLabel = "N", description = "Higher runs first.")
    @Nullable
    Integer priority;

    @Option(names = "--max-running", paramLabel = "N", description = "Run at most N tasks at once; 0 for no limit.")
    @Nullable
    Integer maxRunning;

    @Override
    public Integer call() {
        if (priority == null && maxRunning == null) {
            throw badInput("There is nothing to change. Give --priority or --max-running.");
        }
        try (PoolAccess pool = PoolAccess.open()) {
            JobStatus status = pool.api().update(job.id, new JobChange(priority, maxRunning));
            if (status.counts().finished()) {
                Terminal.say("Job " + job.id + " has finished, so the change matters only to 'dunlin retry'.");
            }
        }
        return Main.SUCCESS;
    }
}
