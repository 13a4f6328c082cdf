package dev.dunlin.server.http;

import dev.dunlin.api.AgentAction;
import dev.dunlin.api.AgentSelection;
import dev.dunlin.protocol.PoolOffer;
import dev.dunlin.server.access.AgentControl;
import dev.dunlin.server.links.Recruiter;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;

/** Agents: their state, diaries and tasks, and orders for one or a selection. */
public final class AgentRoutes implements WebServer.Routes {
    private static final String ALL = "/api/agents";
    private static final String ONE = ALL + "/{name}";

    private final AgentControl control;
    private final Recruiter recruiter;

    public AgentRoutes(AgentControl control, Recruiter recruiter) {
        this.recruiter = recruiter;
        this.control = control;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(
                ALL,
                Replies.with(context -> control.list(Gate.caller(context), context.queryParam("where"))),
                Access.USER);
        routes.get(ONE, Replies.with(context -> control.status(Gate.caller(context), name(context))), Access.USER);
        routes.get(
                ONE + "/log",
                Replies.with(context -> control.log(Gate.caller(context), name(context), after(context))),
                Access.USER);
        routes.get(ONE + "/load", Replies.with(context -> control.load(name(context), after(context))), Access.USER);
        routes.get(
                ONE + "/tasks",
                Replies.with(context -> control.tasks(Gate.caller(context), name(context))),
                Access.USER);
        routes.post(
                PoolOffer.Request.PATH,
                Replies.with(context -> recruiter.offer(
                        Gate.caller(context), Requests.read(context, "call for an offer", PoolOffer.Request.class))),
                Access.AGENT);
        for (AgentAction action : AgentAction.values()) {
            routes.post(
                    ALL + "/" + action,
                    Replies.with(context -> control.act(
                            Gate.caller(context), action, Requests.read(context, "selection", AgentSelection.class))),
                    Access.USER_AUDITED);
            routes.post(
                    ONE + "/" + action,
                    Replies.with(
                            context -> control.act(Gate.caller(context), action, AgentSelection.named(name(context)))
                                    .getFirst()),
                    Access.USER_AUDITED);
        }
    }

    private static String name(Context context) {
        return context.pathParam("name");
    }

    private static long after(Context context) {
        return Requests.number(context, "after", 0, 0, Long.MAX_VALUE);
    }
}
