package dev.dunlin.server.http;

import dev.dunlin.api.ProviderSpec;
import dev.dunlin.server.providers.ProviderControl;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;

/** Providers of machines. Each change answers with the provider's status. */
public final class ProviderRoutes implements WebServer.Routes {
    private static final String ONE = "/api/providers/{name}";

    private final ProviderControl control;

    public ProviderRoutes(ProviderControl control) {
        this.control = control;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get("/api/providers", Replies.with(context -> control.list(Gate.caller(context))), Access.USER);
        routes.get(ONE, Replies.with(context -> control.status(Gate.caller(context), name(context))), Access.USER);
        routes.put(
                ONE,
                Replies.with(context -> control.define(
                        Gate.caller(context), name(context), Requests.read(context, "provider", ProviderSpec.class))),
                Access.SERVER_OWNER);
        routes.delete(ONE, Replies.with(context -> control.remove(name(context))), Access.ADMIN);
        routes.post(ONE + "/pause", Replies.with(context -> control.pause(name(context))), Access.ADMIN);
        routes.post(ONE + "/resume", Replies.with(context -> control.resume(name(context))), Access.ADMIN);
        routes.delete(
                ONE + "/allocations/{allocation}",
                Replies.with(context -> control.forget(name(context), context.pathParam("allocation"))),
                Access.ADMIN);
    }

    private static String name(Context context) {
        return context.pathParam("name");
    }
}
