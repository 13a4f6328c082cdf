package dev.dunlin.server.federation.forwarding;

import dev.dunlin.api.Attempt;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.ToAgent;
import dev.dunlin.server.federation.Mesh;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a lender has yet to tell a job's home, or has told without an acknowledgement, and the lease that follows from
 * those. It outlives pipes. Any thread may use it.
 */
final class Reports {
    private static final long FRAME_BYTES = 1 << 20;

    /** Past this, output waits in the store instead of on the heap. */
    private static final long HELD_BYTES = 8 << 20;

    /** The rest is for clocks that run at different rates. */
    private static final double LEASE_USED = 0.8;

    /** @param storedBytes of a chunk of output whose bytes must be read from the store; otherwise 0 */
    record Item(FromAgent message, long bytes, int storedBytes) {}

    record Batch(long sequence, long sentAtNanos, List<Item> items) {}

    private final Deque<Item> pending = new ArrayDeque<>();
    private final Deque<Batch> unacknowledged = new ArrayDeque<>();
    private Mesh.@Nullable Pipe pipe;
    private ToAgent.@Nullable Welcome welcome;
    private boolean everWelcomed;
    private long sequence;
    private long heldBytes;
    private long sentAtNanos;
    private long leaseEndsAtNanos = System.nanoTime() + LoanWire.PATIENCE.toNanos();

    synchronized void add(List<FromAgent> messages) {
        for (FromAgent message : messages) {
            if (message instanceof FromAgent.Ended ended) {
                addInParts(ended);
            } else if (message instanceof FromAgent.Chunk chunk) {
                int length = chunk.bytes().length;
                add(
                        heldBytes < HELD_BYTES
                                ? new Item(chunk, length, 0)
                                : new Item(with(chunk, new byte[0]), length, length));
            } else {
                add(new Item(
                        message,
                        message instanceof FromAgent.Note note && note.checkpoint() != null
                                ? note.checkpoint().length
                                : 0,
                        0));
            }
        }
        notifyAll();
    }

    static FromAgent.Chunk with(FromAgent.Chunk chunk, byte[] bytes) {
        return new FromAgent.Chunk(chunk.job(), chunk.task(), chunk.attempt(), chunk.channel(), chunk.offset(), bytes);
    }

    private void addInParts(FromAgent.Ended ended) {
        List<Attempt> attempts = ended.attempts();
        int start = 0;
        long bytes = 0;
        for (int end = 1; end <= attempts.size(); end++) {
            bytes += attempts.get(end - 1).weight();
            if (bytes >= FRAME_BYTES || end == attempts.size()) {
                add(new Item(new FromAgent.Ended(ended.job(), attempts.subList(start, end)), bytes, 0));
                start = end;
                bytes = 0;
            }
        }
    }

    private void add(Item item) {
        pending.add(item);
        heldBytes += item.bytes() - item.storedBytes();
    }

    /** Moves to a new pipe, and returns the attempts whose reports that will carry, by task. */
    synchronized Map<Integer, Integer> rewind(Mesh.Pipe next) {
        hangUp();
        pipe = next;
        while (!unacknowledged.isEmpty()) {
            unacknowledged.removeLast().items().reversed().forEach(pending::addFirst);
        }
        // The grant says all that these would, and a task that was returned may be given again before they arrive.
        pending.removeIf(item -> item.message() instanceof FromAgent.Returned
                || item.message() instanceof FromAgent.Started
                || item.message() instanceof FromAgent.Facts);
        sentAtNanos = System.nanoTime();
        unacknowledged.add(new Batch(0, sentAtNanos, List.of()));
        Map<Integer, Integer> ended = new HashMap<>();
        for (Item item : pending) {
            if (item.message() instanceof FromAgent.Ended reports) {
                reports.attempts().forEach(attempt -> ended.put(attempt.task(), attempt.attempt()));
            }
        }
        return ended;
    }

    synchronized boolean uses(Mesh.Pipe other) {
        return other.equals(pipe);
    }

    synchronized boolean connected() {
        return welcome != null;
    }

    synchronized boolean everWelcomed() {
        return everWelcomed;
    }

    synchronized void hangUp(Mesh.Pipe broken) {
        if (uses(broken)) {
            hangUp();
        }
    }

    synchronized void hangUp() {
        if (pipe != null) {
            pipe.close();
        }
        pipe = null;
        welcome = null;
        notifyAll();
    }

    /** The lease counts from the sending of the newest frame that the home has stored, which is before the home counts. */
    synchronized void received(Mesh.Pipe from, ToAgent.Frame frame) {
        if (!uses(from)) {
            return;
        }
        for (ToAgent message : frame.messages()) {
            if (message instanceof ToAgent.Welcome granted) {
                welcome = granted;
                notifyAll();
            }
        }
        while (welcome != null
                && !unacknowledged.isEmpty()
                && unacknowledged.getFirst().sequence() <= frame.acknowledged()) {
            Batch stored = unacknowledged.removeFirst();
            stored.items().forEach(item -> heldBytes -= item.bytes() - item.storedBytes());
            long leaseMillis = Math.min(welcome.leaseMillis(), Lender.UNSETTLED_MILLIS);
            leaseEndsAtNanos = stored.sentAtNanos() + TimeUnit.MILLISECONDS.toNanos((long) (leaseMillis * LEASE_USED));
            everWelcomed = true;
        }
    }

    synchronized boolean leaseEnded() {
        return System.nanoTime() - leaseEndsAtNanos > 0;
    }

    /** Waits for something to send, or for a heartbeat to be due. Null once the pipe is no longer the one in use. */
    synchronized @Nullable Batch next(Mesh.Pipe on) throws InterruptedException {
        while (uses(on) && (welcome == null || (pending.isEmpty() && untilHeartbeatNanos(welcome) > 0))) {
            if (welcome == null) {
                wait();
            } else {
                TimeUnit.NANOSECONDS.timedWait(this, untilHeartbeatNanos(welcome));
            }
        }
        if (!uses(on)) {
            return null;
        }
        List<Item> items = new ArrayList<>();
        for (long bytes = 0;
                !pending.isEmpty() && bytes < FRAME_BYTES;
                bytes += items.getLast().bytes() + 100) {
            items.add(pending.removeFirst());
        }
        sentAtNanos = System.nanoTime();
        unacknowledged.add(new Batch(++sequence, sentAtNanos, items));
        return unacknowledged.getLast();
    }

    private long untilHeartbeatNanos(ToAgent.Welcome terms) {
        return TimeUnit.MILLISECONDS.toNanos(Math.max(terms.heartbeatMillis(), 10)) - (System.nanoTime() - sentAtNanos);
    }
}
