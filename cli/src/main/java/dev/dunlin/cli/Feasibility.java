package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.api.DunlinException;
import dev.dunlin.api.Explanation;
import dev.dunlin.client.http.Api;
import dev.dunlin.protocol.text.Reasons;
import dev.dunlin.protocol.text.Words;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Cancels a job of the embedded pool that its one agent cannot run, since no other will come. The server can tell only
 * once that agent has joined, so it is asked beside the run, which a job that can run never waits for.
 */
final class Feasibility implements AutoCloseable {
    private static final long POLL_MILLIS = 200;

    private final Api api;
    private final long job;
    private final CountDownLatch closed = new CountDownLatch(1);
    private volatile @Nullable Explanation refusal;

    Feasibility(Api api, long job) {
        this.api = api;
        this.job = job;
        Thread.ofPlatform().daemon().name("feasibility").start(this::watch);
    }

    private void watch() {
        try {
            while (!closed.await(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                Explanation explanation = api.explain(job);
                if (explanation.agents() == 0) {
                    continue;
                }
                if (explanation.verdict() == Explanation.Verdict.IMPOSSIBLE) {
                    refusal = explanation;
                    api.cancel(job, null);
                }
                return;
            }
        } catch (DunlinException | InterruptedException _) {
            // The run itself meets the same trouble, and reports it.
        }
    }

    /** Throws the explanation if the job was cancelled here. */
    void check() {
        Explanation known = refusal;
        if (known != null) {
            throw badInput(
                    "Job " + job + " cannot run on this machine, and is cancelled. With no server, there is no other. "
                            + Words.plain(known.summary()) + "\n" + String.join("\n", Reasons.details(known)));
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
