package dev.dunlin.agent;

import dev.dunlin.agent.facts.Usage;
import dev.dunlin.agent.process.Launcher;
import dev.dunlin.agent.workstation.Workstation;
import dev.dunlin.protocol.Hours;
import dev.dunlin.protocol.Restraint;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an agent to its hours and out of its owner's way, and records its load. It needs no server for any of that. */
final class Steward implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Steward.class);
    private static final long SAMPLE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** The wall clock may be set, or the machine may sleep, so no wait by it is trusted for longer. */
    private static final long LONGEST_PAUSE_MILLIS = 1000;

    /** Leaves most of a second in which to suspend the tasks. */
    private static final long WORKSTATION_PAUSE_MILLIS = 250;

    private final Hours hours;
    private final @Nullable Workstation workstation;
    private final Foreman foreman;
    private final Logbook logbook;
    private final Thrift thrift = new Thrift();
    private final Usage usage = new Usage();
    private final Thread thread =
            Thread.ofPlatform().name("dunlin-steward").daemon().unstarted(this::run);
    private long sampleAtNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
    private @Nullable Restraint told;
    private @Nullable Restraint watched;
    private @Nullable Restraint heldBack;
    private volatile boolean closed;

    /** Returns after its first look, so that the agent joins as what it is. */
    Steward(AgentSettings settings, Foreman foreman, Logbook logbook, Launcher launcher) {
        workstation = settings.workstation() == null ? null : new Workstation(settings.workstation(), launcher);
        hours = settings.hours();
        this.foreman = foreman;
        this.logbook = logbook;
        usage.cpu();
        look();
        thread.start();
    }

    private void run() {
        try (Workstation _ = workstation) {
            keepWatch();
        } catch (RuntimeException | Error bug) {
            LOG.error("The agent can no longer watch its machine", bug);
            watch(new Restraint(Restraint.Level.HAND_BACK, "It can no longer watch its machine; its log says why."));
        }
    }

    private void keepWatch() {
        while (!closed) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(
                    workstation == null ? LONGEST_PAUSE_MILLIS : WORKSTATION_PAUSE_MILLIS));
            look();
            thrift.look(foreman.active());
            if (System.nanoTime() - sampleAtNanos >= 0) {
                sampleAtNanos = System.nanoTime() + SAMPLE_NANOS - TimeUnit.MILLISECONDS.toNanos(100);
                logbook.note(usage.cpu(), Usage.memory(), foreman.running());
            }
        }
    }

    private void look() {
        Restraint restraint = byHours(System.currentTimeMillis());
        if (workstation != null) {
            restraint = Restraint.stricter(restraint, workstation.look(foreman.active()));
        }
        watch(restraint);
    }

    private synchronized void watch(@Nullable Restraint restraint) {
        watched = restraint;
        tell();
    }

    /** A cause besides those that it watches for, in place of the one before. */
    synchronized void holdBack(@Nullable Restraint cause) {
        heldBack = cause;
        tell();
    }

    private void tell() {
        Restraint restraint = Restraint.stricter(watched, heldBack);
        if (!Objects.equals(restraint, told)) {
            told = restraint;
            LOG.info(restraint == null ? "The machine is free for tasks." : restraint.describe());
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
