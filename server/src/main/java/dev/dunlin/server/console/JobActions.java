package dev.dunlin.server.console;

import static j2html.TagCreator.button;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.p;

import dev.dunlin.api.Counts;
import dev.dunlin.api.Credits;
import dev.dunlin.api.JobChange;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.Options;
import dev.dunlin.api.StepStatus;
import dev.dunlin.api.TaskAction;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import dev.dunlin.api.Units;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Requests;
import dev.dunlin.server.http.WebServer;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The buttons that steer a job, a step or a task, and what they do. */
final class JobActions implements WebServer.Routes {
    private final Services services;

    JobActions(Services services) {
        this.services = services;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        for (TaskAction action : TaskAction.values()) {
            routes.post(Address.JOB + "/" + action, context -> act(context, action, null), Access.JOB_OWNER);
            routes.post(
                    Address.TASK + "/" + action,
                    context -> act(context, action, Requests.task(context)),
                    Access.JOB_OWNER);
        }
        routes.post(Address.JOB + "/update", this::update, Access.JOB_OWNER);
    }

    private void act(Context context, TaskAction action, @Nullable Integer task) {
        long job = Requests.jobId(context);
        long count = services.tasks()
                .act(action, job, context.queryParam("step"), task)
                .tasks();
        String verb = switch (action) {
            case CANCEL -> "Cancelled ";
            case RETRY -> "Retrying ";
            case PAUSE -> "Paused ";
            case RESUME -> "Resumed ";
            case RESCHEDULE -> "Rescheduled ";
        };
        Answers.done(
                context,
                count == 0 ? "There was nothing to " + action + "." : verb + Words.tasks(count) + ".",
                task == null ? Address.job(job) : Address.task(job, task));
    }

    private void update(Context context) throws IOException {
        long job = Requests.jobId(context);
        Form form = Form.read(context);
        services.jobs()
                .update(
                        job,
                        new JobChange(
                                form.integer("priority").orElse(null),
                                form.integer("maxRunning").orElse(null),
                                form.integer("retries").orElse(null),
                                form.duration("timeLimit")
                                        .map(Duration::toMillis)
                                        .orElse(null),
                                form.given("budget").map(Credits::parse).orElse(null)));
        Answers.done(context, "Changed job " + job + ".", Address.job(job));
    }

    static DomContent ofJob(JobStatus job, Options options, boolean workflow) {
        return each(
                iff(
                        !job.counts().finished(),
                        Controls.dialog(
                                "change",
                                button("Priority and limits"),
                                "Change job " + job.id(),
                                Address.job(job.id()) + "/update",
                                Controls.primary("Save"),
                                Controls.field(
                                        "Priority",
                                        Controls.whole("priority", job.priority())
                                                .isAutofocus(),
                                        "Higher runs first."),
                                Controls.row(
                                        // Left empty, each stays as it is, which in a workflow may differ from step to
                                        // step.
                                        Controls.field(
                                                "At most at once",
                                                Controls.whole("maxRunning", "")
                                                        .withPlaceholder(
                                                                workflow
                                                                        ? ""
                                                                        : options.maxRunning() == 0
                                                                                ? "no limit"
                                                                                : Integer.toString(
                                                                                        options.maxRunning()))),
                                        Controls.field(
                                                "Retries",
                                                Controls.whole("retries", "")
                                                        .withPlaceholder(
                                                                workflow ? "" : Integer.toString(options.retries()))),
                                        Controls.field(
                                                "Time limit",
                                                Controls.line("timeLimit")
                                                        .withPlaceholder(
                                                                workflow
                                                                        ? ""
                                                                        : options.timeLimitMillis() == 0
                                                                                ? "none"
                                                                                : Units.formatMillis(
                                                                                        options.timeLimitMillis())))),
                                iff(
                                        options.budget() != null,
                                        Controls.field(
                                                "Budget",
                                                Controls.line("budget")
                                                        .withPlaceholder(String.valueOf(options.budget())),
                                                "In credits, with what is spent. 0 allows none.")),
                                p("An empty field stays as it is, and 0 lifts a limit.")
                                        .withClass("muted"))),
                buttons(action -> Address.job(job.id()) + "/" + action, "job " + job.id(), job.counts()));
    }

    static DomContent ofStep(long job, StepStatus step) {
        return div(buttons(
                        action -> Address.of(Address.job(job) + "/" + action)
                                .with("step", step.name())
                                .toString(),
                        "step " + step.name(),
                        step.counts()))
                .withClass("actions");
    }

    static DomContent ofTask(long job, TaskStatus task) {
        Function<TaskAction, String> address = action -> Address.task(job, task.task()) + "/" + action;
        return each(
                iff(
                        task.state() == TaskState.RUNNING,
                        Controls.action(address.apply(TaskAction.RESCHEDULE), "Reschedule")),
                buttons(address, "task " + task.task(), state -> state == task.state() ? 1 : 0));
    }

    private static DomContent buttons(Function<TaskAction, String> address, String what, Counts counts) {
        return buttons(address, what, counts::of);
    }

    private static DomContent buttons(
            Function<TaskAction, String> address, String what, ToLongFunction<TaskState> count) {
        long paused = count.applyAsLong(TaskState.PAUSED);
        long active = count.applyAsLong(TaskState.WAITING) + count.applyAsLong(TaskState.RUNNING);
        boolean unsuccessful = Stream.of(TaskState.values())
                .anyMatch(state -> state.ended() && state != TaskState.SUCCEEDED && count.applyAsLong(state) > 0);
        return each(
                iff(unsuccessful, Controls.action(address.apply(TaskAction.RETRY), "Retry")),
                iff(paused > 0, Controls.action(address.apply(TaskAction.RESUME), "Resume")),
                iff(active > 0, Controls.action(address.apply(TaskAction.PAUSE), "Pause")),
                iff(
                        active + paused > 0,
                        Controls.dialog(
                                "stop-" + what.replace(' ', '-'),
                                Controls.danger("Stop"),
                                "Stop " + what + "?",
                                address.apply(TaskAction.CANCEL),
                                Controls.danger("Stop " + Words.shorten(what, 30)),
                                p(
                                        "This cancels " + Words.tasks(active + paused)
                                                + ". What runs is asked to end, and is killed after its grace. Retry runs it again."))));
    }
}
