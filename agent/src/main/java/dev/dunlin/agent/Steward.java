package dev.dunlin.agent;

import dev.dunlin.agent.facts.Usage;
import dev.dunlin.protocol.Hours;
import dev.dunlin.protocol.Restraint;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an agent to its hours, and records its load. It needs no server for either. */
final class Steward implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Steward.class);
    private static final long SAMPLE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** The wall clock may be set, or the machine may sleep, so no wait by it is trusted for longer. */
    private static final long LONGEST_PAUSE_MILLIS = 1000;

    private final Hours hours;
    private final Foreman foreman;
    private final Logbook logbook;
    private final Usage usage = new Usage();
    private final Thread thread =
            Thread.ofPlatform().name("dunlin-steward").daemon().unstarted(this::keepWatch);
    private long sampleAtNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
    private @Nullable Restraint told;
    private volatile boolean closed;

    /** Returns after its first look, so that the agent joins as what it is. */
    Steward(AgentSettings settings, Foreman foreman, Logbook logbook) {
        hours = settings.hours();
        this.foreman = foreman;
        this.logbook = logbook;
        usage.cpu();
        look();
        thread.start();
    }

    private void keepWatch() {
        while (!closed) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LONGEST_PAUSE_MILLIS));
            look();
            if (System.nanoTime() - sampleAtNanos >= 0) {
                sampleAtNanos = System.nanoTime() + SAMPLE_NANOS - TimeUnit.MILLISECONDS.toNanos(100);
                logbook.note(usage.cpu(), Usage.memory(), foreman.running());
            }
        }
    }

    private void look() {
        Restraint restraint = byHours(System.currentTimeMillis());
        if (!Objects.equals(restraint, told)) {
            told = restraint;
            LOG.info(
                    restraint == null
                            ? "The machine is free for tasks."
                            : "The agent takes no tasks. " + restraint.why());
            foreman.restrain(restraint);
        }
    }

    private @Nullable Restraint byHours(long now) {
        if (hours.openAt(now)) {
            return null;
        }
        return now >= hours.untilMillis()
                ? new Restraint(Restraint.Level.LEAVE, "It has reached its end date.")
                : new Restraint(Restraint.Level.HAND_BACK, hours.whyClosed(now));
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }
}
