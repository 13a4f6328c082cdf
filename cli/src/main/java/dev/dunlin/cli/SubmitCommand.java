package dev.dunlin.cli;

import dev.dunlin.api.Accepted;
import dev.dunlin.api.JobSpec;
import dev.dunlin.cli.show.Terminal;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "submit",
        sortOptions = false,
        abbreviateSynopsis = true,
        header = "Queue a command, a sweep or a job file on the server, and print the job's id.",
        footerHeading = "%nExample:%n",
        footer = "  job=$(dunlin submit --each-row samples.csv --cpus 4 -- ./align {sample}) && dunlin wait $job")
final class SubmitCommand implements Callable<Integer> {
    @Mixin
    JobSource job;

    @Override
    public Integer call() {
        return job.submitWith(SubmitCommand::submit);
    }

    private static int submit(JobSpec spec) {
        try (PoolAccess pool = PoolAccess.lastingOnly()) {
            Accepted accepted = pool.api().submit(spec);
            accepted.warnings().forEach(Terminal::say);
            Terminal.print(Long.toString(accepted.id()));
        }
        return Main.SUCCESS;
    }
}
