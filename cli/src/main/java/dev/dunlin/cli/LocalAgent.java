package dev.dunlin.cli;

import static dev.dunlin.api.DunlinException.badInput;

import dev.dunlin.agent.Agent;
import dev.dunlin.agent.AgentSettings;
import dev.dunlin.agent.facts.Traits;
import dev.dunlin.agent.run.Machine;
import dev.dunlin.api.DunlinException;
import dev.dunlin.api.JobStatus;
import dev.dunlin.api.Options;
import dev.dunlin.client.http.Api;
import dev.dunlin.protocol.Resources;
import dev.dunlin.protocol.wire.Endpoint;
import dev.dunlin.protocol.wire.FileLocks;
import dev.dunlin.protocol.wire.IoErrors;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The agent of the embedded pool. It lives in the command's own process, and serves that command's job alone. */
final class LocalAgent implements AutoCloseable {
    private final PoolAccess pool;
    private final long job;
    private final Agent agent;
    private @Nullable Closeable claim;
    private boolean closed;

    LocalAgent(PoolAccess pool, long job, Resources resources) {
        this.pool = pool;
        this.job = job;
        agent = new Agent(new AgentSettings(name(job), resources, Traits.NONE, pool.home(), this::locate, job));
    }

    private static String name(long job) {
        return "local-" + job;
    }

    /** What this machine offers. Refuses a job that could never run on it, since no other agent will come. */
    static Resources offer(Api api, @Nullable Integer slots, Options options) {
        if (slots != null && slots < 1) {
            throw badInput("--slots must be at least 1, not " + slots + ".");
        }
        if (options.nodes() > 1) {
            throw badInput(
                    "Each task needs " + options.nodes()
                            + " agents at once, but with no server there is only this machine. Start a pool with 'dunlin server'.");
        }
        Map<String, Long> ofAgent = new TreeMap<>(options.resources());
        if (!ofAgent.isEmpty()) {
            ofAgent.keySet().removeAll(api.scheduling().settings().resources().keySet());
        }
        Resources needs = Resources.of(options.cpus(), options.memoryBytes(), ofAgent);
        Resources offer =
                Resources.of(slots == null ? Machine.cpus() : slots, Machine.memoryBytes(), Map.of(Resources.GPU, (long)
                        Machine.gpus()));
        if (offer.roomFor(needs) == 0) {
            throw badInput("Each task needs " + needs + ", but this machine offers " + offer + ". Ask for less"
                    + (needs.milliCpus() > offer.milliCpus() ? ", raise --slots" : "")
                    + ", or start a pool with 'dunlin server'.");
        }
        return offer;
    }

    /** Whether the job has tasks left, but the command that ran them is gone. */
    static boolean abandoned(Api api, JobStatus status) {
        return status.embedded()
                && !status.counts().finished()
                && api.agents().stream().noneMatch(agent -> agent.name().equals(name(status.id())));
    }

    static String howToResume(long job) {
        return "The 'dunlin run' of job " + job + " has ended before its tasks. Run the rest with 'dunlin retry " + job
                + "'.";
    }

    /** If another command runs the same job, this agent stays away until that one has ended. */
    private synchronized Endpoint locate() {
        try {
            if (claim == null && !closed) {
                claim = FileLocks.tryLock(pool.home().folder("locks").resolve("runs"), job)
                        .orElseThrow(() -> new IOException("another command runs it"));
            }
        } catch (IOException e) {
            throw new DunlinException(
                    DunlinException.Code.UNAVAILABLE, "Cannot take job " + job + ": " + IoErrors.describe(e) + ".");
        }
        return pool.locate();
    }

    @Override
    public void close() {
        agent.close();
        release();
    }

    private synchronized void release() {
        closed = true;
        try {
            if (claim != null) {
                claim.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
