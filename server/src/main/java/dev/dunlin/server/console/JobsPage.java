package dev.dunlin.server.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.section;
import static j2html.TagCreator.text;

import dev.dunlin.api.JobQuery;
import dev.dunlin.api.JobState;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.TaskState;
import dev.dunlin.protocol.text.Words;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.http.Access;
import dev.dunlin.server.http.Gate;
import dev.dunlin.server.http.Searches;
import dev.dunlin.server.http.WebServer;
import dev.dunlin.server.jobs.JobSearch;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The list of jobs. */
final class JobsPage implements WebServer.Routes {
    private final JobSearch search;

    JobsPage(Services services) {
        search = services.jobSearch();
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(Address.JOBS, Page.handler(this::page), Access.USER);
    }

    private Page page(Context context) {
        Caller caller = Gate.caller(context);
        Address here = Address.of(context);
        JobQuery query = Searches.jobs(context);
        int offset = Searches.offset(context);
        List<JobStatus> found = search.find(caller, query, Long.MAX_VALUE, offset, Table.PAGE_ROWS + 1);
        List<JobStatus> jobs = found.stream().limit(Table.PAGE_ROWS).toList();
        DomContent list;
        if (!jobs.isEmpty()) {
            list = each(
                    full(caller.admin()).of(jobs, new Table.Order(here, query.sort(), query.descending())),
                    Table.pager(here, offset, jobs.size(), found.size() > jobs.size(), null));
        } else if (here.query().isEmpty()) {
            list = none();
        } else {
            list = Parts.empty(
                    "No job matches",
                    "Finished jobs are kept only as long as the pool's retention says.",
                    Parts.to(Address.JOBS, "Show all jobs").withClass("button"));
        }
        return Page.live(
                "Jobs",
                Address.JOBS,
                Parts.heading(
                        null,
                        h1("Jobs"),
                        Parts.to(Address.SUBMIT, "Submit a job").withClass("button primary")),
                div(
                                Parts.chips(
                                        "State",
                                        Stream.concat(
                                                Stream.of(Parts.tab(
                                                        here.narrowed("state", null),
                                                        "All",
                                                        query.states().isEmpty())),
                                                Stream.of(JobState.values())
                                                        .map(state -> Parts.tab(
                                                                here.narrowed("state", state),
                                                                Parts.capital(state),
                                                                query.states().contains(state))))),
                                Controls.filter(
                                        here,
                                        caller.admin()
                                                ? Map.of("name", "Name", "user", "User")
                                                : Map.of("name", "Name")))
                        .withClass("toolbar"),
                section(list).withClass("card"));
    }

    static DomContent none() {
        return Parts.empty(
                "No jobs yet",
                "Submit one here, or from a shell:",
                Parts.copyable("dunlin submit --array 1-100 -- echo task {index}"),
                Parts.to(Address.SUBMIT, "Submit a job").withClass("button"));
    }

    private static Table<JobStatus> named() {
        return new Table<JobStatus>(job -> "job-" + job.id())
                .number("Job", job -> Parts.muted(Long.toString(job.id())))
                .sortedBy(JobQuery.Sort.ID)
                .wide("Name", job -> a(Parts.clipped(job.name())).withHref(Address.job(job.id())))
                .sortedBy(JobQuery.Sort.NAME)
                .column("State", job -> Parts.state(job.state()));
    }

    static Table<JobStatus> brief() {
        return named().column("Progress", job -> Parts.progress(job.counts()))
                .number("Tasks", job -> Words.count(job.counts().total()))
                .minor();
    }

    private static Table<JobStatus> full(boolean withUsers) {
        return named().column("Progress", job -> Parts.progress(job.counts()))
                .number(
                        "Ended",
                        job -> each(
                                text(Words.count(job.counts().ended())),
                                Parts.muted(" / " + Words.count(job.counts().total()))))
                .minor()
                .number(
                        "Failed",
                        job -> job.counts().failed() == 0
                                ? null
                                : Parts.to(
                                                Address.tasks(job.id()).with("state", TaskState.FAILED),
                                                Words.count(job.counts().failed()))
                                        .withClass("bad"))
                .minor()
                .column("User", JobStatus::user)
                .sortedBy(JobQuery.Sort.USER)
                .minor()
                .onlyIf(withUsers)
                .number("Priority", JobStatus::priority)
                .sortedBy(JobQuery.Sort.PRIORITY)
                .least()
                .number("Submitted", job -> Parts.ago(job.submittedAtMillis()))
                .least()
                .number("Duration", Words::elapsed)
                .sortedBy(JobQuery.Sort.DURATION)
                .minor();
    }
}
