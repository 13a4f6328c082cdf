package dev.dunlin.cli;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import dev.dunlin.api.Units;
import dev.dunlin.cli.show.Table;
import dev.dunlin.cli.show.Words;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "tasks", header = "List a job's tasks, or the attempts of one task.")
final class TasksCommand implements Callable<Integer> {
    private static final int PAGE = 4096;

    @Mixin
    JobArgument job;

    @Parameters(index = "1", arity = "0..1", paramLabel = "TASK", description = "List this task's attempts.")
    @Nullable
    Integer task;

    @Option(
            names = "--state",
            paramLabel = "STATE",
            description = "Only tasks in this state: ${COMPLETION-CANDIDATES}.")
    @Nullable
    TaskState state;

    @Mixin
    JsonOption json;

    @Override
    public Integer call() {
        try (PoolAccess pool = PoolAccess.open()) {
            Stream<TaskStatus> tasks = task == null
                    ? pool.api().tasks(job.id, state, PAGE)
                    : pool.api().attempts(job.id, task).stream()
                            .map(TasksCommand::asRow)
                            .filter(row -> state == null || row.state() == state);
            if (json.wanted) {
                json.printAll(tasks);
            } else {
                table().print(tasks);
            }
        }
        return Main.SUCCESS;
    }

    private static TaskStatus asRow(Attempt attempt) {
        boolean failed = attempt.taskState() == TaskState.WAITING && attempt.cause() != Cause.RESCHEDULED;
        TaskState outcome = failed ? TaskState.FAILED : attempt.taskState();
        return TaskStatus.of(attempt.task(), outcome, attempt, Map.of());
    }

    private Table<TaskStatus> table() {
        return new Table<TaskStatus>()
                .number("TASK", TaskStatus::task)
                .text("STATE", TaskStatus::state)
                .text("AGENT", TaskStatus::agent)
                .number(task == null ? "ATTEMPTS" : "ATTEMPT", TaskStatus::attempts)
                .number("EXIT", TaskStatus::exitCode)
                .text("STARTED", row -> row.startedAtMillis() == null ? null : Words.time(row.startedAtMillis()))
                .number("TIME", row -> Words.micros(row.durationMicros()))
                .number("CPU", row -> Words.micros(row.cpuMicros()))
                .number(
                        "MEMORY",
                        row -> row.peakMemoryBytes() == null ? null : Units.formatBytes(row.peakMemoryBytes()))
                .text(
                        "DETAIL",
                        row -> ((row.step() == null ? "" : "[" + row.step() + "] ") + Words.values(row) + " "
                                        + Objects.toString(row.progress(), "")
                                        + (row.cause() == null ? "" : row.cause() + ": ")
                                        + requireNonNullElse(row.message(), ""))
                                .strip());
    }
}
