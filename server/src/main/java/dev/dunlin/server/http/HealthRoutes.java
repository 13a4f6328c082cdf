package dev.dunlin.server.http;

import dev.dunlin.api.DunlinException;
import dev.dunlin.protocol.wire.Dialer;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.Link;
import dev.dunlin.server.engine.Engine;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Lets callers find the active server. It needs no token, and says nothing else. */
public final class HealthRoutes implements WebServer.Routes {
    private final Engine engine;
    private final Supplier<List<URI>> servers;

    /** @param servers all of the pool's; empty if there can be only one */
    public HealthRoutes(Engine engine, Supplier<List<URI>> servers) {
        this.engine = engine;
        this.servers = servers;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(
                Dialer.HEALTH_PATH,
                context -> Replies.value(
                        context.status(engine.active() ? 200 : 503),
                        Map.of("state", engine.active() ? "active" : "standby")),
                Access.ANYONE);
        routes.before(context -> {
            if (!context.path().equals(Dialer.HEALTH_PATH)) {
                if (!servers.get().isEmpty()) {
                    context.header(Dialer.SERVERS_HEADER, Endpoint.format(servers.get()));
                }
                // The engine refuses changes to a full store for good, where this would have the caller wait.
                if (!engine.full() || context.req().getMethod().equals("GET")) {
                    engine.checkActive();
                }
            }
        });
        routes.wsBeforeUpgrade(Link.AGENT_PATH, _ -> {
            if (engine.full()) {
                throw new DunlinException(DunlinException.Code.UNAVAILABLE, "The pool's store is full.");
            }
        });
        routes.wsBeforeUpgrade(_ -> engine.checkActive());
    }
}
