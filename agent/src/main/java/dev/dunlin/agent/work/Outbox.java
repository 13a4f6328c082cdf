package dev.dunlin.agent.work;

import dev.dunlin.api.Attempt;
import dev.dunlin.protocol.FromAgent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the server has yet to hear, and what it has heard but not yet acknowledged as stored. */
public final class Outbox {
    /** Past this, tasks that write are made to wait. */
    private static final long CAPACITY_BYTES = 32 << 20;

    private static final long FRAME_BYTES = 1 << 20;

    private record Sent(FromAgent.Frame frame, long bytes) {}

    private final Deque<FromAgent> pending = new ArrayDeque<>();
    private final Deque<Sent> unacknowledged = new ArrayDeque<>();
    private long bytes;
    private long sequence;

    public void add(FromAgent message) {
        bytes += weight(message);
        if (message instanceof FromAgent.Ended(long job, List<Attempt> attempts)) {
            // Attempts of one job that end one after another travel, and are stored, as one.
            if (pending.peekLast() instanceof FromAgent.Ended last
                    && last.job() == job
                    && last.attempts().size() < 256) {
                last.attempts().addAll(attempts);
            } else {
                pending.add(new FromAgent.Ended(job, new ArrayList<>(attempts)));
            }
        } else {
            if (message instanceof FromAgent.Facts && pending.peekLast() instanceof FromAgent.Facts) {
                pending.removeLast(); // or they would pile up while the server is away
            }
            pending.add(message);
        }
    }

    private static long weight(FromAgent message) {
        long weight = message instanceof FromAgent.Chunk chunk ? chunk.bytes().length : 0;
        if (message instanceof FromAgent.Ended ended) {
            for (Attempt attempt : ended.attempts()) {
                weight += attempt.weight();
            }
        }
        return weight;
    }

    public boolean hasRoom() {
        return bytes < CAPACITY_BYTES;
    }

    public boolean hasPending() {
        return !pending.isEmpty();
    }

    public boolean settled() {
        return pending.isEmpty() && unacknowledged.isEmpty();
    }

    /** Takes as many pending messages as suit one frame. */
    public FromAgent.Frame nextFrame(boolean urgent) {
        List<FromAgent> messages = new ArrayList<>();
        long frameBytes = 0;
        while (!pending.isEmpty() && frameBytes < FRAME_BYTES) {
            frameBytes += weight(pending.getFirst());
            messages.add(pending.removeFirst());
        }
        FromAgent.Frame frame = new FromAgent.Frame(++sequence, urgent || bytes > CAPACITY_BYTES / 8, messages);
        unacknowledged.add(new Sent(frame, frameBytes));
        return frame;
    }

    public FromAgent.Frame heartbeat() {
        return new FromAgent.Frame(sequence, true, List.of());
    }

    public void acknowledge(long stored) {
        while (!unacknowledged.isEmpty() && unacknowledged.getFirst().frame().sequence() <= stored) {
            bytes -= unacknowledged.removeFirst().bytes();
        }
    }

    /** Prepares for a new link, and returns the ended attempts that it will carry: job, task, attempt number. */
    Map<Long, Map<Integer, Integer>> rewind() {
        while (!unacknowledged.isEmpty()) {
            unacknowledged.removeLast().frame().messages().reversed().forEach(pending::addFirst);
        }
        pending.removeIf(message -> !(message instanceof FromAgent.Ended || message instanceof FromAgent.Chunk));
        Map<Long, Map<Integer, Integer>> ended = new TreeMap<>();
        for (FromAgent message : pending) {
            if (message instanceof FromAgent.Ended(long job, List<Attempt> attempts)) {
                Map<Integer, Integer> ofJob = ended.computeIfAbsent(job, _ -> new HashMap<>());
                attempts.forEach(attempt -> ofJob.put(attempt.task(), attempt.attempt()));
            }
        }
        return ended;
    }

    public void clear() {
        pending.clear();
        unacknowledged.clear();
        bytes = 0;
    }
}
