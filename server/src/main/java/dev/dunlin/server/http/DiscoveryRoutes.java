package dev.dunlin.server.http;

import dev.dunlin.api.DiscoverySettings;
import dev.dunlin.api.DiscoveryStrategy;
import dev.dunlin.server.federation.discovery.Discovery;
import io.javalin.router.JavalinDefaultRoutingApi;

/** The capability tables and their strategy, and what the advisor asks and tells. */
public final class DiscoveryRoutes implements WebServer.Routes {
    private final Discovery discovery;

    public DiscoveryRoutes(Discovery discovery) {
        this.discovery = discovery;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get("/api/discovery", Replies.with(_ -> discovery.state()), Access.USER);
        routes.put(
                "/api/discovery/settings",
                Replies.with(
                        context -> discovery.configure(Requests.read(context, "setting", DiscoverySettings.class))),
                Access.ADMIN);
        routes.get("/api/discovery/survey", Replies.with(_ -> discovery.survey()), Access.ADMIN);
        routes.post(
                "/api/discovery/advice",
                Replies.with(context -> discovery.advise(Requests.read(context, "strategy", DiscoveryStrategy.class))),
                Access.ADMIN);
    }
}
