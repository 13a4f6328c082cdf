package dev.dunlin.server.http;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Channel;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Limits;
import dev.dunlin.api.Output;
import dev.dunlin.api.TaskState;
import dev.dunlin.protocol.wire.OutputHeaders;
import dev.dunlin.server.jobs.JobQueries;
import dev.dunlin.store.History;
import io.javalin.http.Context;
import io.javalin.router.JavalinDefaultRoutingApi;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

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

    private void output(Context context) throws IOException, InterruptedException {
        long job = Requests.jobId(context);
        int task = Requests.task(context);
        Channel channel = Requests.choice(context, "channel", Channel.values()).orElse(Channel.STDOUT);
        long offset = Requests.number(context, "offset", 0, 0, Long.MAX_VALUE);
        int rank = (int) Requests.number(context, "rank", 0, 0, Limits.NODES);
        if (rank > 0 && rank >= queries.definition(job, task).options().nodes()) {
            throw DunlinException.notFound("The tasks of job " + job + " have no rank " + rank + ".");
        }
        long giveUpAt = System.nanoTime() + (Requests.flag(context, "wait", false) ? LONGEST_WAIT.toNanos() : 0);
        JobQueries.TaskHistory known = queries.task(job, task);
        int number = (int)
                Requests.number(context, "attempt", Math.max(known.attempts().size(), 1), 1, Integer.MAX_VALUE);

        // The attempt's record is read before its chunks, so if it shows as ended, no chunk can be missed.
        byte[] page = history.output(job, task, number, rank, channel, offset);
        while (page.length == 0
                && ended(known, number) == null
                && !known.state().ended()
                && System.nanoTime() < giveUpAt) {
            Thread.sleep(POLL);
            known = queries.task(job, task);
            page = history.output(job, task, number, rank, channel, offset);
        }
        Attempt attempt = ended(known, number);
        context.contentType("application/octet-stream")
                .header("X-Content-Type-Options", "nosniff")
                .header(OutputHeaders.ATTEMPT, Integer.toString(number))
                .header(OutputHeaders.MORE, more(known, number));

        OutputStream body = context.res().getOutputStream();
        boolean paged = page.length > 0;
        for (; page.length > 0; page = history.output(job, task, number, rank, channel, offset)) {
            body.write(page);
            offset += page.length;
        }
        if (paged) {
            queries.status(job); // pages also end if the job is purged under a very slow reader, who must be told
        }
        if (attempt != null && rank == 0) {
            Output output = attempt.output(channel);
            int remaining = Math.clamp(output.size() - offset, 0, output.tail().length);
            body.write(output.tail(), output.tail().length - remaining, remaining);
        }
    }

    private static @Nullable Attempt ended(JobQueries.TaskHistory known, int number) {
        return known.attempts().stream()
                .filter(attempt -> attempt.attempt() == number && attempt.taskState() != TaskState.RUNNING)
                .findFirst()
                .orElse(null);
    }

    private static String more(JobQueries.TaskHistory known, int number) {
        if (known.state().ended()) {
            return number < known.attempts().size() ? OutputHeaders.MORE_ATTEMPTS : OutputHeaders.NO_MORE;
        }
        return ended(known, number) == null ? OutputHeaders.MORE_OUTPUT : OutputHeaders.MORE_ATTEMPTS;
    }
}
