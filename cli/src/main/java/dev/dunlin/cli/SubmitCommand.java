package dev.dunlin.cli;

import dev.dunlin.api.Accepted;
import dev.dunlin.api.JobSpec;
import dev.dunlin.cli.show.Terminal;
import dev.dunlin.cli.show.TransferProgress;
import dev.dunlin.protocol.Submissions;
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

    @Mixin
    Addition addition;

    @Override
    public Integer call() {
        addition.check(job.dryRun);
        return addition.job == null
                ? job.submitWith(this::submit)
                : submit(addition.place(job.toSpec(Submissions::checkWithoutLinks)));
    }

    private int submit(JobSpec spec) {
        try (PoolAccess pool = PoolAccess.lastingOnly()) {
            JobSpec staged = TransferProgress.of(progress -> pool.api().sendFiles(spec, addition.job, progress));
            Accepted accepted = addition.job == null
                    ? pool.api().submit(staged)
                    : pool.api().add(addition.job, staged);
            accepted.warnings().forEach(Terminal::say);
            Terminal.print(Long.toString(accepted.id()));
        }
        return Main.SUCCESS;
    }
}
