package dev.dunlin.server.http;

import dev.dunlin.api.Channel;
import dev.dunlin.api.Limits;
import dev.dunlin.protocol.wire.OutputHeaders;
import dev.dunlin.server.jobs.JobQueries;
import dev.dunlin.server.jobs.TaskOutput;
import dev.dunlin.store.History;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;

/** An attempt's output, exactly as it was written. */
public final class OutputRoutes implements WebServer.Routes {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(50);

    private final JobQueries queries;
    private final History history;

    public OutputRoutes(JobQueries queries, History history) {
        this.queries = queries;
        this.history = history;
    }

    @Override
    public void addTo(JavalinDefaultRoutingApi routes) {
        routes.get("/api/jobs/{job}/tasks/{task}/output", this::output, Access.JOB_OWNER);
    }

    /** The output that the request names. */
    public TaskOutput open(Context context) {
        int attempt = (int) Requests.number(context, "attempt", 0, 1, Integer.MAX_VALUE);
        return new TaskOutput(
                queries,
                history,
                new TaskOutput.Choice(
                        Requests.jobId(context),
                        Requests.task(context),
                        attempt == 0 ? null : attempt,
                        (int) Requests.number(context, "rank", 0, 0, Limits.NODES),
                        Requests.choice(context, "channel", Channel.values()).orElse(Channel.STDOUT)));
    }

    public void output(Context context) throws IOException, InterruptedException {
        long offset = Requests.number(context, "offset", 0, 0, Long.MAX_VALUE);
        long giveUpAt = System.nanoTime() + (Requests.flag(context, "wait", false) ? LONGEST_WAIT.toNanos() : 0);
        TaskOutput output = open(context);
        byte[] page = output.chunks(offset);
        while (page.length == 0 && !output.complete() && System.nanoTime() < giveUpAt) {
            Thread.sleep(POLL);
            output.refresh();
            page = output.chunks(offset);
        }
        context.contentType("application/octet-stream")
                .header("X-Content-Type-Options", "nosniff")
                .header(OutputHeaders.ATTEMPT, Integer.toString(output.attempt()))
                .header(
                        OutputHeaders.MORE,
                        !output.complete()
                                ? OutputHeaders.MORE_OUTPUT
                                : output.followed() ? OutputHeaders.MORE_ATTEMPTS : OutputHeaders.NO_MORE);

        OutputStream body = context.res().getOutputStream();
        boolean paged = page.length > 0;
        for (; page.length > 0; page = output.chunks(offset)) {
            body.write(page);
            offset += page.length;
        }
        if (paged) {
            // Pages also end if the job is purged under a very slow reader, who must be told.
            queries.status(Requests.jobId(context));
        }
        body.write(output.tail(offset));
    }
}
