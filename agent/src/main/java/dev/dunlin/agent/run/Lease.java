package dev.dunlin.agent.run;

import static java.util.Objects.requireNonNull;

import dev.dunlin.agent.process.Child;
import dev.dunlin.agent.process.Launcher;
import dev.dunlin.agent.work.Ticket;
import dev.dunlin.api.Cause;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Lets tasks run only until a deadline. Past it the server may give them to another agent, so they are suspended, and
 * one that is then told to stop is killed as it lies: it must not act beside its retry, even to clean up.
 *
 * <p>A thread of its own does all that, because a slot's thread may be blocked, for instance by a suspended worker.
 */
final class Lease implements AutoCloseable {
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long IDLE_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** @param lostNanos how long tasks were suspended before */
    private record Term(long deadline, long lostNanos) {}

    private final Launcher launcher;
    private final Set<Hold> holds = ConcurrentHashMap.newKeySet();
    private final Thread keeper =
            Thread.ofPlatform().name("dunlin-lease").daemon().unstarted(this::keep);
    private volatile @Nullable Term term;

    /** From a missed deadline until the attempts that may not resume are dead. */
    private volatile boolean lapsed;

    /** Whether a process may have begun since the last suspension. */
    private volatile boolean unsettled = true;

    Lease(Launcher launcher) {
        this.launcher = launcher;
    }

    synchronized void extendTo(long deadline) {
        long now = System.nanoTime();
        Term old = term;
        long until = deadline - now > 0 ? deadline : now;
        if (old == null) {
            term = new Term(until, 0);
            keeper.start();
        } else {
            lapsed |= now - old.deadline() >= 0;
            term = new Term(until, old.lostNanos() + Math.max(now - old.deadline(), 0));
        }
        if (!lapsed) {
            launcher.suspendIfFrozenAt(until);
        }
        if (old != null) {
            // The clock is read again, since this JVM may have been frozen just now and its tasks suspended for it.
            lapsed |= System.nanoTime() - old.deadline() >= 0;
            if (lapsed || until - old.deadline() < 0) {
                LockSupport.unpark(keeper);
            }
        }
    }

    /** Whether tasks may run now. */
    boolean held() {
        Term current = term;
        return current == null || (System.nanoTime() - current.deadline() < 0 && !lapsed);
    }

    /** Returns false if the ticket is stopped first. */
    boolean awaitHeld(Ticket ticket) {
        boolean waited = false;
        while (!held()) {
            if (ticket.stop() != null) {
                return false;
            }
            LockSupport.parkNanos(PAUSE_NANOS);
            waited = true;
        }
        return !waited || ticket.stop() == null;
    }

    /** Like {@link System#nanoTime}, but it stands still while tasks are suspended. */
    long nanos() {
        long now = System.nanoTime();
        Term current = term;
        return current == null ? now : now - Math.max(now - current.deadline(), 0) - current.lostNanos();
    }

    private void keep() {
        while (!keeper.isInterrupted()) {
            long leftNanos = leftNanos();
            if (leftNanos <= 0) {
                suspend();
                holds.forEach(Hold::killIfStopped);
                LockSupport.parkNanos(holds.isEmpty() ? IDLE_PAUSE_NANOS : PAUSE_NANOS);
            } else if (lapsed) {
                holds.forEach(Hold::killIfStopped);
                endLapse();
                launcher.resume();
                unsettled = true;
            } else {
                LockSupport.parkNanos(leftNanos);
            }
        }
    }

    private synchronized long leftNanos() {
        return requireNonNull(term).deadline() - System.nanoTime();
    }

    private synchronized void endLapse() {
        launcher.suspendIfFrozenAt(requireNonNull(term).deadline());
        lapsed = false;
    }

    private void suspend() {
        lapsed = true;
        if (unsettled) {
            unsettled = false;
            if (!launcher.suspend()) {
                holds.forEach(hold -> hold.tickets.forEach(ticket -> ticket.requestStop(Cause.LOST)));
            }
        }
    }

    /** Call it for each process of a task, as soon as it has started. */
    Hold hold(Child child, Ticket ticket) {
        Hold hold = new Hold(child);
        holds.add(hold);
        hold.serve(List.of(ticket));
        return hold;
    }

    @Override
    public void close() {
        keeper.interrupt();
    }

    /** Ties a process to the attempts that it runs. */
    final class Hold implements AutoCloseable {
        private final Child child;
        private volatile List<Ticket> tickets = List.of();
        private volatile boolean stopping;
        private volatile boolean killed;
        private boolean paused;
        private boolean unpausable;

        private Hold(Child child) {
            this.child = child;
        }

        void serve(List<Ticket> next) {
            tickets = next;
            if (!held()) {
                unsettled = true;
                LockSupport.unpark(keeper);
            }
        }

        /** Suspends or resumes the process for its user, and returns whether it is paused now. It resumes only under a lease. */
        boolean pause(boolean wanted) {
            if (wanted && !paused && !unpausable) {
                paused = child.pause();
                unpausable = !paused;
            } else if (!wanted && paused && held()) {
                paused = false;
                child.resume();
                if (!held()) {
                    unsettled = true;
                }
            }
            return paused;
        }

        /** As {@link #pause}, and also for as long as the agent wants the ticket suspended. */
        boolean pause(Ticket ticket, boolean forUser) {
            boolean forAgent = ticket.suspended() && ticket.stop() == null;
            if (!pause(forUser || forAgent) && forAgent) {
                ticket.requestStop(Cause.RESCHEDULED);
            }
            return paused;
        }

        /** Whether it was killed while suspended, so that its exit says nothing of the task. */
        boolean killed() {
            return killed;
        }

        /** As {@link Child#stop}, but a suspended process gets no grace. */
        void stop(long graceMillis, Child.Sink sink) {
            stopping = true;
            pause(false);
            if (!held()) {
                child.signal(true);
            }
            child.stop(graceMillis, sink);
        }

        private void killIfStopped() {
            if (!killed && (stopping || tickets.stream().anyMatch(ticket -> ticket.stop() != null))) {
                killed = true;
                child.signal(true);
            }
        }

        @Override
        public void close() {
            holds.remove(this);
        }
    }
}
