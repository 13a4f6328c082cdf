package dev.dunlin.server.http;

import dev.dunlin.api.TaskAction;
import dev.dunlin.api.TaskChange;
import dev.dunlin.server.jobs.TaskControl;
import io.javalin.router.JavalinDefaultRoutingApi;

/** Cancelling, retrying, pausing, moving and changing tasks. */
public final class ControlRoutes implements WebServer.Routes {
    private final TaskControl control;

    public ControlRoutes(TaskControl control) {
        this.control = control;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        for (TaskAction action : TaskAction.values()) {
            routes.post(
                    "/api/jobs/{job}/" + action,
                    Replies.with(
                            context -> control.act(action, Requests.jobId(context), context.queryParam("step"), null)),
                    Access.JOB_OWNER);
            routes.post(
                    "/api/jobs/{job}/tasks/{task}/" + action,
                    Replies.with(context -> control.act(action, Requests.jobId(context), null, Requests.task(context))),
                    Access.JOB_OWNER);
        }
        routes.post(
                "/api/jobs/{job}/tasks/{task}/update",
                Replies.with(context -> control.update(
                        Requests.jobId(context),
                        Requests.task(context),
                        Requests.read(context, "change", TaskChange.class))),
                Access.JOB_OWNER);
    }
}
