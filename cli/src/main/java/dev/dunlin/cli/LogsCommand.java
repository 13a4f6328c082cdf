package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.Channel;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.IndexRanges;
import dev.dunlin.cli.show.OutputPrinter;
import dev.dunlin.cli.show.Terminal;
import dev.dunlin.client.http.Api;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "logs", header = "Print a task's output, exactly as it was written; or that of all tasks, in order.")
final class LogsCommand implements Callable<Integer> {
    @Mixin
    JobArgument job;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "TASK",
            description = "The task's number, or the name of a workflow's step.")
    @Nullable
    String task;

    @Option(names = "--stderr", description = "Standard error instead of standard output.")
    boolean stderr;

    @Option(
            names = {"-f", "--follow"},
            description = "Go on until the task or job has ended.")
    boolean follow;

    @Option(names = "--attempt", paramLabel = "N", description = "This attempt of the task instead of the latest.")
    @Nullable
    Integer attempt;

    @Option(names = "--rank", paramLabel = "K", description = "This node of a task on several, from 0 (default: 0).")
    int rank;

    @Override
    public Integer call() {
        Channel channel = stderr ? Channel.STDERR : Channel.STDOUT;
        try (PoolAccess pool = PoolAccess.open()) {
            Api api = pool.api();
            IndexRanges.Range chosen = task != null ? tasksNamed(api, task) : onlyTask(api);
            if (chosen != null) {
                for (long next = chosen.first(); next <= chosen.last(); next++) {
                    int only = (int) next;
                    checkAttempt(api, only);
                    api.copyOutput(job.id, only, attempt, rank, channel, follow, Terminal.live(Channel.STDOUT));
                }
            } else if (attempt != null || rank != 0) {
                throw badInput((attempt != null ? "--attempt" : "--rank") + " needs a TASK.");
            } else {
                OutputPrinter printer = new OutputPrinter(api, job.id, 0, Set.of(channel));
                if (follow) {
                    api.follow(job.id, 0, true, printer::printInOrder);
                } else {
                    printer.printAll();
                }
            }
        }
        return Main.SUCCESS;
    }

    private IndexRanges.@Nullable Range onlyTask(Api api) {
        return api.status(job.id).counts().total() == 1
                ? tasksNamed(
                        api,
                        Integer.toString(api.tasks(job.id, null, 2)
                                .findFirst()
                                .orElseThrow()
                                .task()))
                : null;
    }

    private IndexRanges.Range tasksNamed(Api api, String name) {
        if (name.matches("\\d+")) {
            return IndexRanges.parse(name).ranges().getFirst();
        }
        return api.steps(job.id)
                .filter(step -> step.name().equals(name))
                .findFirst()
                .map(step -> step.tasks())
                .orElseThrow(() -> DunlinException.notFound(
                        "'" + name + "' is neither a task's number nor a step of job " + job.id + "."));
    }

    private void checkAttempt(Api api, int number) {
        if (attempt != null && !follow && attempt > api.attempts(job.id, number).size()) {
            throw DunlinException.notFound(
                    "Task " + number + " of job " + job.id + " has had no attempt " + attempt + ".");
        }
    }
}
