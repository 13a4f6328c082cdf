package dev.dunlin.server.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;

import dev.dunlin.api.Counts;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.Projection;
import dev.dunlin.api.Spending;
import dev.dunlin.api.StepStatus;
import dev.dunlin.api.TaskState;
import dev.dunlin.api.TaskStatus;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Requests;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.WebServer;
import dev.dunlin.server.jobs.JobQueries;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One job: its heading and progress, over a choice of views. */
final class JobPage implements WebServer.Routes {
    private static final int FIRST_TASKS = 10;

    private enum Tab {
        OVERVIEW,
        TASKS,
        STEPS,
        TIMELINE,
        PREDICTION;

        String under(String job) {
            return this == OVERVIEW ? job : job + "/" + this;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Services services;
    private final JobQueries queries;

    JobPage(Services services) {
        this.services = services;
        queries = services.queries();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        for (Tab tab : Tab.values()) {
            routes.get(tab.under(Address.JOB), Page.handler(context -> page(context, tab)), Access.JOB_OWNER);
        }
        routes.get(
                Address.JOB + "/results",
                context -> services.results()
                        .results(Answers.download(
                                context,
                                "job-" + Requests.jobId(context)
                                        + ("csv".equals(context.queryParam("format")) ? ".csv" : ".json"))),
                Access.JOB_OWNER);
    }

    private Page page(Context context, Tab tab) {
        JobStatus job = queries.status(Requests.jobId(context));
        JobSpec definition = queries.definition(job.id());
        List<StepStatus> steps = queries.steps(job.id(), 0, tab == Tab.OVERVIEW ? StepsView.DRAWN + 1 : 1);
        DomContent view = switch (tab) {
            case OVERVIEW -> overview(job, definition, steps);
            case TASKS -> TasksView.list(context, services.taskSearch(), job, !steps.isEmpty());
            case STEPS -> StepsView.list(context, queries, job.id());
            case PREDICTION -> PredictionView.ofJob(context, services.predictions(), job.id());
            case TIMELINE ->
                Gantt.draw(
                        Address.of(context),
                        job.id(),
                        services.taskSearch().timeline(job.id(), Searches.before(context)));
        };
        return new Page(
                "Job " + job.id(),
                Address.JOBS,
                tab != Tab.PREDICTION
                        && (!job.state().ended() || definition.options().open()),
                each(
                        Parts.heading(
                                Parts.trail(Parts.to(Address.JOBS, "Jobs"), span("Job " + job.id())),
                                h1(Parts.clipped(job.name()), Parts.state(job.state())),
                                JobActions.ofJob(job, definition.options(), !steps.isEmpty())),
                        progress(
                                job,
                                queries.projection(job.id()),
                                services.contracts().spending(job.id())),
                        nav(each(Stream.of(Tab.values())
                                        .filter(each -> each != Tab.STEPS || !steps.isEmpty())
                                        .map(each -> Parts.tab(
                                                each.under(Address.job(job.id())), Parts.capital(each), each == tab))))
                                .withClass("tabs")
                                .attr("aria-label", "Views of the job"),
                        view));
    }

    private static DomContent progress(JobStatus job, Projection projection, Spending spending) {
        Counts counts = job.counts();
        return section(
                        div(
                                p(
                                        strong((counts.total() == 0 ? 100 : 100 * counts.ended() / counts.total())
                                                + "%"),
                                        Parts.muted(Words.count(counts.ended()) + " of " + Words.tasks(counts.total())
                                                + " ended")),
                                p(
                                                text(job.user() + " · submitted "),
                                                Parts.ago(job.submittedAtMillis()),
                                                text(" · "
                                                        + (job.state().ended()
                                                                ? "took " + Words.elapsed(job)
                                                                : "priority " + job.priority())))
                                        .withClass("muted")),
                        Parts.progress(counts),
                        div(each(Parts.statesIn(counts)
                                        .map(state -> a(strong(Words.count(counts.of(state))), text(state.toString()))
                                                .withHref(Address.tasks(job.id())
                                                        .with("state", state)
                                                        .toString())
                                                .withClass("key " + state))))
                                .withClass("keys"),
                        ProjectionView.of(projection, spending))
                .withClass("card progress");
    }

    private DomContent overview(JobStatus job, JobSpec definition, List<StepStatus> steps) {
        boolean running = job.counts().running() > 0;
        List<TaskStatus> tasks = queries.tasks(job.id(), 0, FIRST_TASKS, running ? TaskState.RUNNING : null);
        return each(
                job.counts().waiting() == 0 ? null : Diagnosis.waiting(queries.explain(job.id())),
                services.components().plan(job.id()).map(PlanView::of).orElse(null),
                steps.isEmpty() ? null : StepsView.graph(job.id(), steps),
                job.counts().failed() == 0
                        ? null
                        : Diagnosis.failures(job, services.taskSearch().failures(job.id())),
                job.counts().waiting() == job.counts().total() || tasks.isEmpty()
                        ? null
                        : Parts.card(
                                running ? "Running now" : "Tasks",
                                Parts.to(Address.tasks(job.id()), "All tasks"),
                                TasksView.table(job.id(), tasks, null)),
                Parts.card(
                        "Definition",
                        a("Results as CSV").withHref(Address.job(job.id()) + "/results?format=csv"),
                        Definition.of(definition, !steps.isEmpty())));
    }
}
