package dev.dunlin.server.http;

import dev.dunlin.api.DunlinException;
import dev.dunlin.server.components.Components;
import dev.dunlin.server.jobs.JobControl;
import io.javalin.router.JavalinDefaultRoutingApi;

/** In which pools the steps of a job run, or would. */
public final class PlanRoutes implements WebServer.Routes {
    private final JobControl control;
    private final Components components;

    public PlanRoutes(JobControl control, Components components) {
        this.control = control;
        this.components = components;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(
                "/api/jobs/{job}/plan",
                Replies.with(context -> components
                        .plan(Requests.jobId(context))
                        .orElseThrow(
                                () -> DunlinException.notFound("Job " + Requests.jobId(context) + " has no plan."))),
                Access.JOB_OWNER);
        routes.post(
                "/api/plans",
                Replies.with(context -> control.plan(Gate.caller(context), JobRoutes.job(context))),
                Access.USER);
    }
}
