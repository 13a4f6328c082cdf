package dev.dunlin.server.http;

import dev.dunlin.server.metrics.Monitor;
import dev.dunlin.server.metrics.Prometheus;
import io.javalin.router.JavalinDefaultRoutingApi;

/** The metrics for Prometheus, and the pool's recent activity. */
public final class MetricRoutes implements WebServer.Routes {
    static final String PATH = "/metrics";

    private final Monitor monitor;

    public MetricRoutes(Monitor monitor) {
        this.monitor = monitor;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get(
                PATH,
                context -> Prometheus.write(
                        monitor.metrics(), context.contentType(Prometheus.TYPE).outputStream()),
                Access.MONITOR);
        routes.get(
                "/api/activity",
                Replies.with(context -> monitor.activity(Requests.number(context, "after", 0, 0, Long.MAX_VALUE))),
                Access.USER);
    }
}
