package dev.dunlin.server.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.code;
import static j2html.TagCreator.dd;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;
import static j2html.TagCreator.footer;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.section;
import static j2html.TagCreator.small;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;
import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.TaskFile;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.files.Transfers;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.FileBodies;
import dev.dunlin.server.http.Requests;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One task: its attempts, output, values and files. */
final class TaskPage implements WebServer.Routes {
    private static final int FILES = 200;

    private final Services services;

    TaskPage(Services services) {
        this.services = services;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.TASK, Page.handler(this::page), Access.JOB_OWNER);
        routes.get(Address.JOB + "/files/{hash}", this::download, Access.JOB_OWNER);
    }

    private void download(Context context) throws IOException {
        String hash = context.pathParam("hash");
        services.files().checkReads(Requests.jobId(context), List.of(new Transfers.Wanted(hash, 0, null, 0)));
        FileBodies.send(
                Answers.download(context, requireNonNullElse(Searches.text(context, "name"), hash)),
                services.blobs().file(hash));
    }

    private Page page(Context context) {
        long job = Requests.jobId(context);
        int number = Requests.task(context);
        TaskStatus task = services.queries().tasks(job, List.of(number)).getFirst();
        List<Attempt> attempts = services.queries().task(job, number).attempts();
        JobSpec definition = services.queries().definition(job, number);
        List<TaskFile> files = services.files().list(job, number, true).tasks().stream()
                .flatMap(made -> made.files().stream())
                .filter(file -> !file.folder())
                .toList();
        Address here = Address.of(context);
        return new Page(
                "Task " + number + " of job " + job,
                Address.JOBS,
                !task.state().ended(),
                each(
                        Parts.heading(
                                Parts.trail(
                                        Parts.to(Address.JOBS, "Jobs"),
                                        Parts.to(Address.job(job), "Job " + job),
                                        Parts.to(
                                                Address.tasks(job).with("step", task.step()),
                                                requireNonNullElse(task.step(), "Tasks"))),
                                h1(span("Task " + number), Parts.state(task.state())),
                                JobActions.ofTask(job, task)),
                        task.message() == null || task.state() == TaskState.RUNNING
                                ? null
                                : Parts.banner(
                                        "message", task.state().toString(), text(Words.shorten(task.message(), 2000))),
                        task.progress() == null
                                ? null
                                : Parts.banner(
                                        "reported",
                                        "running",
                                        Parts.meter(
                                                task.progress().fraction(),
                                                1,
                                                Words.plain(task.progress().toString()))),
                        attempts.isEmpty()
                                ? notStarted(job, task)
                                : each(
                                        stats(task),
                                        OutputView.card(
                                                context,
                                                attempts,
                                                definition.options().nodes())),
                        attempts.isEmpty() ? null : attempts(here, attempts),
                        files.isEmpty() ? null : files(job, number, files),
                        Parts.columns(
                                Words.values(task).isEmpty() ? null : values("Values", task.values()),
                                values("Results", task.results())),
                        Parts.card("Definition", null, Definition.of(definition, false))));
    }

    private @Nullable DomContent notStarted(long job, TaskStatus task) {
        return task.state() == TaskState.WAITING
                ? Diagnosis.waiting(services.queries().explain(job))
                : section(Parts.empty("It has not run", "So it has no attempts and no output."))
                        .withClass("card");
    }

    private static DomContent stats(TaskStatus task) {
        return Parts.stats(
                div(dt("Agent"), dd(strong(Parts.agent(task.agent())), small("attempt " + task.attempts())))
                        .withClass("stat"),
                div(
                                dt("Duration"),
                                dd(
                                        strong(requireNonNullElse(TasksView.duration(task), "–")),
                                        task.startedAtMillis() == null
                                                ? null
                                                : small(text("started "), Parts.ago(task.startedAtMillis()))))
                        .withClass("stat"),
                Parts.stat("CPU time", requireNonNullElse(Words.micros(task.cpuMicros()), "–"), ""),
                Parts.stat("Peak memory", requireNonNullElse(TasksView.memory(task), "–"), ""),
                Parts.stat("Exit status", Objects.toString(task.exitCode(), "–"), ""));
    }

    /** An attempt after which its task waits again has failed, unless it only made way. */
    static String outcome(TaskState left, @Nullable Cause cause) {
        return left != TaskState.WAITING
                ? left.toString()
                : cause == Cause.RESCHEDULED || cause == Cause.PREEMPTED || cause == Cause.LOST
                        ? cause.toString()
                        : TaskState.FAILED.toString();
    }

    private static DomContent attempts(Address here, List<Attempt> attempts) {
        return Parts.card(
                "Attempts",
                null,
                new Table<TaskStatus>(attempt -> "attempt-" + attempt.attempts())
                        .column(
                                "Attempt",
                                attempt -> Parts.to(
                                        here.with("attempt", attempt.attempts()), "Attempt " + attempt.attempts()))
                        .column("Outcome", attempt -> Parts.state(outcome(attempt.state(), attempt.cause())))
                        .column("Agent", attempt -> Parts.agent(attempt.agent()))
                        .wide("Message", attempt -> Parts.clipped(requireNonNullElse(attempt.message(), "")))
                        .minor()
                        .number(
                                "Started",
                                attempt -> attempt.startedAtMillis() == null
                                        ? null
                                        : Parts.clock(attempt.startedAtMillis()))
                        .minor()
                        .number("Duration", TasksView::duration)
                        .number("Memory", TasksView::memory)
                        .least()
                        .of(attempts.reversed().stream()
                                .map(each -> TaskStatus.of(each.task(), each.taskState(), each, Map.of()))
                                .toList()));
    }

    private static DomContent files(long job, int task, List<TaskFile> files) {
        return Parts.card(
                "Files",
                Parts.muted(Words.some(files.size(), "file") + ", "
                        + Units.formatBytes(
                                files.stream().mapToLong(TaskFile::size).sum())),
                new Table<TaskFile>(file -> "file-" + Address.encode(file.name()))
                        .wide(
                                "Name",
                                file -> a(Parts.clipped(file.name()))
                                        .withClass("file")
                                        .withHref(Address.of(Address.job(job) + "/files/" + file.hash())
                                                .with(
                                                        "name",
                                                        file.name()
                                                                .substring(file.name()
                                                                                .lastIndexOf('/')
                                                                        + 1))
                                                .toString()))
                        .number("Size", file -> Units.formatBytes(file.size()))
                        .of(files.stream().limit(FILES).toList()),
                iff(
                        files.size() > FILES,
                        footer(
                                text("These are the first " + FILES + ". "),
                                code("dunlin fetch " + job + " " + task),
                                text(" gets them all."))));
    }

    private static @Nullable DomContent values(String title, Map<String, String> values) {
        return values.isEmpty()
                ? null
                : Parts.card(
                        title,
                        null,
                        Parts.facts(each(
                                values,
                                (name, value) -> Parts.fact(
                                        name.isEmpty() ? "{}" : Words.shorten(name, 100), code(Words.plain(value))))));
    }
}
