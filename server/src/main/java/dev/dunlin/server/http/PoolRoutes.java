package dev.dunlin.server.http;

import dev.dunlin.api.PoolAction;
import dev.dunlin.server.jobs.PoolControl;
import io.javalin.router.JavalinDefaultRoutingApi;

/** The pool as a whole. */
public final class PoolRoutes implements WebServer.Routes {
    private final PoolControl control;

    public PoolRoutes(PoolControl control) {
        this.control = control;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get("/api/pool", Replies.with(_ -> control.state()), Access.USER);
        for (PoolAction action : PoolAction.values()) {
            routes.post("/api/pool/" + action, Replies.with(_ -> control.act(action)), Access.ADMIN);
        }
    }
}
