package dev.dunlin.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.api.EventFilter;
import dev.dunlin.api.PoolEvent;
import dev.dunlin.api.Webhook;
import dev.dunlin.server.access.Caller;
import dev.dunlin.server.events.Webhooks;
import dev.dunlin.server.jobs.JobQueries;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;

/** Webhooks, and the hosts to which they may post. */
public final class WebhookRoutes implements WebServer.Routes {
    private final Webhooks webhooks;
    private final JobQueries queries;

    public WebhookRoutes(Webhooks webhooks, JobQueries queries) {
        this.webhooks = webhooks;
        this.queries = queries;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get("/api/webhooks", Replies.with(context -> webhooks.list(Gate.caller(context))), Access.USER);
        routes.post("/api/webhooks", Replies.with(this::add), Access.USER_AUDITED);
        routes.delete(
                "/api/webhooks/{id}",
                Replies.with(context -> webhooks.remove(Gate.caller(context), context.pathParam("id"))),
                Access.USER_AUDITED);
        routes.get("/api/webhook-hosts", Replies.with(_ -> webhooks.hosts()), Access.ADMIN_LIST);
        routes.put(
                "/api/webhook-hosts/{host}",
                Replies.with(context -> webhooks.allow(context.pathParam("host"))),
                Access.ADMIN);
        routes.delete(
                "/api/webhook-hosts/{host}",
                Replies.with(context -> webhooks.disallow(context.pathParam("host"))),
                Access.ADMIN);
    }

    private Webhook.Added add(Context context) throws IOException {
        Webhook.Request request = Requests.read(context, "webhook", Webhook.Request.class);
        EventFilter filter = requireNonNullElse(request.filter(), EventFilter.ALL);
        Caller caller = Gate.caller(context);
        PoolEventStream.check(filter, caller, queries);
        return webhooks.add(
                caller,
                Requests.required("url", request.url()),
                filter,
                requireNonNullElse(request.after(), PoolEvent.NOW),
                context.header("Idempotency-Key"));
    }
}
