package dev.dunlin.agent.run;

import static java.util.Objects.requireNonNullElse;

import dev.dunlin.agent.process.Account;
import dev.dunlin.agent.process.LaunchException;
import dev.dunlin.agent.work.Ticket;
import dev.dunlin.api.JobSpec;
import dev.dunlin.api.Options;
import dev.dunlin.protocol.Provisions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job as this agent runs it.
 *
 * @param account null if its tasks run as the agent does
 */
record RunningJob(
        long id,
        JobSpec definition,
        String agent,
        Lease lease,
        Supplies supplies,
        @Nullable Account account) {
    private static final Logger LOG = LoggerFactory.getLogger(RunningJob.class);
    private static final Duration SHORTAGE_PAUSE = Duration.ofMillis(200);
    private static final AtomicLong WARNED_AT_MINUTE = new AtomicLong();

    interface Start<T> {
        T start() throws LaunchException;
    }

    Options options() {
        return definition.options();
    }

    /** For a task without a scratch directory: the job's, or the home directory where that is out of reach. */
    Path directory() {
        return (account == null ? Path.of(System.getProperty("user.home")) : account.home())
                .resolve(
                        supplies.workspaces().seesDirectory(options())
                                ? requireNonNullElse(options().directory(), "")
                                : "");
    }

    /** @param steps those of the steps that the task waits for whose products are wanted */
    Provisions provisions(Ticket ticket, Collection<String> steps) throws LaunchException {
        return supplies.fetch(this, ticket, steps);
    }

    /** A shortage on this machine is no fault of the task, which waits it out unless it is stopped. */
    <T> T startPatiently(Ticket ticket, Start<T> start) throws LaunchException {
        while (true) {
            if (!lease.awaitHeld(ticket)) {
                throw new LaunchException("it was stopped while the agent had no lease");
            }
            try {
                return start.start();
            } catch (LaunchException e) {
                if (!e.shortage() || ticket.stop() != null) {
                    throw e;
                }
                long minute = TimeUnit.MILLISECONDS.toMinutes(System.currentTimeMillis());
                if (WARNED_AT_MINUTE.getAndSet(minute) != minute) {
                    LOG.warn(
                            "Tasks wait to start, because {}.",
                            String.valueOf(e.getMessage()).replaceFirst("\\.$", ""));
                }
                LockSupport.parkNanos(SHORTAGE_PAUSE.toNanos());
            }
        }
    }
}
