package dev.dunlin.agent;

import static java.util.Objects.requireNonNull;

import dev.dunlin.agent.run.Runners;
import dev.dunlin.agent.run.Slot;
import dev.dunlin.agent.work.Lane;
import dev.dunlin.agent.work.Outbox;
import dev.dunlin.agent.work.Ticket;
import dev.dunlin.agent.work.Workload;
import dev.dunlin.api.Attempt;
import dev.dunlin.protocol.AgentProfile;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.TaskFacts;
import dev.dunlin.protocol.ToAgent;
import dev.dunlin.protocol.wire.Frames;
import dev.dunlin.protocol.wire.Link;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Acts on the {@link Workload}: gives its slots threads, and sends its outbox. One lock guards both, so messages leave
 * in the order in which they became true.
 */
final class Foreman {
    private static final Logger LOG = LoggerFactory.getLogger(Foreman.class);

    /** The longest that a report waits for company while there is a backlog to work on. */
    private static final long TICK_MILLIS = 40;

    /** Ticking goes on for this long after the last task, so that a stream of lone tasks never has to wake it. */
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(2);

    private static final long FAREWELL_NANOS = TimeUnit.SECONDS.toNanos(3);

    private record Definition(TaskFacts task, Consumer<Slot> occupy) {}

    private final Runners runners;
    private final Workload workload = new Workload();
    private final Outbox outbox = workload.outbox();
    private final Map<Long, Definition> definitions = new HashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("dunlin-slot-", 1).daemon().factory());
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition eased = lock.newCondition();
    private final Thread ticker =
            Thread.ofPlatform().name("dunlin-ticker").daemon().unstarted(this::keepTicking);
    private Link.@Nullable Sender server;
    private long heartbeatNanos = TimeUnit.SECONDS.toNanos(5);
    private long heartbeatAtNanos = System.nanoTime();
    private long busyAtNanos = System.nanoTime();
    private boolean dozing;
    private boolean abandoning;
    private boolean leaving;
    private volatile boolean room = true;

    Foreman(Runners runners) {
        this.runners = runners;
        ticker.start();
    }

    private void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    void greet(Link.Sender sender, AgentProfile profile) {
        locked(() -> {
            definitions.clear();
            sender.send(Frames.write(new FromAgent.Frame(0, false, List.of(workload.hello(profile)))));
        });
    }

    void welcomed(Link.Sender sender, long heartbeatMillis) {
        locked(() -> {
            server = sender;
            heartbeatNanos = TimeUnit.MILLISECONDS.toNanos(heartbeatMillis);
            workload.announceStarts();
            flush();
            LockSupport.unpark(ticker);
        });
    }

    void disconnected() {
        locked(() -> {
            server = null;
            eased.signalAll();
        });
    }

    void acknowledged(long sequence) {
        locked(() -> {
            outbox.acknowledge(sequence);
            room = outbox.hasRoom();
            eased.signalAll();
        });
    }

    void describe(Map<String, Object> facts, Predicate<TaskFacts> accepts) {
        locked(() -> {
            workload.describe(facts, accepts);
            flush();
        });
    }

    void define(ToAgent.Define define) {
        Definition definition =
                new Definition(TaskFacts.of(define.definition()), runners.forJob(define.job(), define.definition()));
        locked(() -> {
            definitions.put(define.job(), definition);
            if (workload.redefine(define.job(), definition.task())) {
                flush();
            }
        });
    }

    void forget(long job) {
        locked(() -> definitions.remove(job));
    }

    void assign(ToAgent.Assign assign) {
        locked(() -> {
            Definition definition = requireNonNull(definitions.get(assign.job()));
            Lane lane = workload.assign(assign, definition.task());
            if (abandoning) {
                workload.abandon();
            }
            if (lane.refused()) {
                flush();
            }
            openSlots(lane, definition.occupy());
            busyAtNanos = System.nanoTime();
            if (dozing) {
                LockSupport.unpark(ticker);
            }
        });
    }

    private void openSlots(Lane lane, Consumer<Slot> occupy) {
        while (workload.openSlot(lane)) {
            threads.execute(new LaneSlot(lane, occupy));
        }
    }

    void recall(ToAgent.Recall recall) {
        locked(() -> {
            workload.recall(recall);
            flush();
        });
    }

    void stop(ToAgent.Stop stop) {
        locked(() -> {
            workload.stop(stop);
            flush();
        });
    }

    /** Begins to stop everything. Nothing is reported meanwhile, or the server would hand the tasks straight back. */
    void abandon() {
        locked(() -> {
            abandoning = true;
            workload.abandon();
            eased.signalAll();
        });
    }

    /** Waits for what was abandoned to end, and drops the reports, which the server would refuse. */
    void forgetEverything() {
        locked(() -> {
            awaitIdle();
            outbox.clear();
            room = true;
            abandoning = leaving;
        });
    }

    void leave() {
        locked(() -> {
            leaving = true;
            abandon();
            awaitIdle();
            outbox.add(new FromAgent.Goodbye());
            send(true);
            long giveUpAt = System.nanoTime() + FAREWELL_NANOS;
            while (server != null && !outbox.settled() && System.nanoTime() < giveUpAt) {
                pause(TICK_MILLIS);
            }
        });
        ticker.interrupt();
        threads.shutdown();
    }

    private void awaitIdle() {
        while (!workload.idle()) {
            eased.awaitUninterruptibly();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // its callers are the loops
    private void pause(long millis) {
        try {
            var _ = eased.await(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw new IllegalStateException("nothing interrupts a wait for the server", e);
        }
    }

    private void flush() {
        if (!abandoning) {
            send(false);
        }
    }

    private void send(boolean urgent) {
        if (server != null && outbox.hasPending()) {
            while (outbox.hasPending()) {
                server.send(Frames.write(outbox.nextFrame(urgent)));
            }
            workload.reported();
        }
    }

    private void keepTicking() {
        while (!Thread.currentThread().isInterrupted()) {
            long sleepNanos;
            lock.lock();
            try {
                sleepNanos = tick(System.nanoTime());
            } finally {
                lock.unlock();
            }
            LockSupport.parkNanos(sleepNanos);
        }
    }

    private long tick(long now) {
        workload.announceStarts();
        flush();
        if (now - heartbeatAtNanos >= heartbeatNanos) {
            heartbeatAtNanos = now;
            if (server != null) {
                server.send(Frames.write(outbox.heartbeat()));
            }
            if (!leaving) {
                threads.execute(runners::retireIdleWorkers);
            }
        }
        busyAtNanos = workload.idle() ? busyAtNanos : now;
        dozing = now - busyAtNanos > QUIET_NANOS;
        return dozing ? heartbeatAtNanos + heartbeatNanos - now : TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS);
    }

    private final class LaneSlot implements Slot, Runnable {
        private final Lane lane;
        private final Consumer<Slot> occupy;

        LaneSlot(Lane lane, Consumer<Slot> occupy) {
            this.lane = lane;
            this.occupy = occupy;
        }

        @Override
        public void run() {
            try {
                occupy.accept(this);
            } catch (RuntimeException | Error bug) {
                // Its tickets would count as running for ever. If the agent ends, its lease hands them to others.
                LOG.error("A slot of job {} failed, and the agent cannot go on", lane.job(), bug);
                Runtime.getRuntime().halt(70);
            }
        }

        @Override
        public List<Ticket> take(int most) {
            lock.lock();
            try {
                List<Ticket> tickets = workload.take(lane, most);
                if (tickets.isEmpty()) {
                    workload.closeSlot(lane);
                    flush();
                    eased.signalAll();
                }
                return tickets;
            } finally {
                lock.unlock();
            }
        }

        @Override
        public void ended(List<Attempt> attempts) {
            locked(() -> {
                boolean due = workload.ended(lane, attempts);
                room = outbox.hasRoom();
                if (due) {
                    flush();
                }
            });
        }

        @Override
        public void putBack(List<Ticket> unstarted) {
            locked(() -> {
                if (workload.putBack(lane, unstarted)) {
                    flush();
                }
                openSlots(lane, occupy);
            });
        }

        @Override
        public void output(FromAgent.Chunk chunk) {
            locked(() -> {
                outbox.add(chunk);
                room = outbox.hasRoom();
                if (chunk.bytes().length > 64 << 10) { // smaller ones wait for the tick, and share a commit
                    flush();
                }
            });
        }

        @Override
        public boolean awaitRoom(int millis) {
            if (room) {
                return true;
            }
            lock.lock();
            try {
                if (!room && !abandoning) {
                    pause(millis);
                }
                return room || abandoning;
            } finally {
                lock.unlock();
            }
        }
    }
}
