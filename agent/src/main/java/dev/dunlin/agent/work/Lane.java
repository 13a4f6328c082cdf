package dev.dunlin.agent.work;

import dev.dunlin.api.Attempt;
import dev.dunlin.api.Cause;
import dev.dunlin.api.Output;
import dev.dunlin.protocol.FromAgent;
import dev.dunlin.protocol.TaskFacts;
import dev.dunlin.protocol.ToAgent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One job on this agent: its slots, the tickets that they have taken, and the backlog that waits for them. */
public final class Lane {
    private static final int BATCH_BYTES = 1 << 20;

    private final long job;
    private final Deque<Ticket> queue = new ArrayDeque<>();
    private final Map<Integer, Ticket> taken = new LinkedHashMap<>();
    private TaskFacts task;
    private boolean refused;
    private int slots;
    private int openSlots;
    private int keep = Integer.MAX_VALUE;
    private int unreported;

    Lane(long job, TaskFacts task) {
        this.job = job;
        this.task = task;
    }

    public long job() {
        return job;
    }

    TaskFacts task() {
        return task;
    }

    /** Whether the agent does not accept the job's tasks now. */
    public boolean refused() {
        return refused;
    }

    void judge(TaskFacts current, boolean accepted) {
        if (current.timeLimitMillis() != task.timeLimitMillis()) {
            taken.values().forEach(ticket -> ticket.setTimeLimit(current.timeLimitMillis()));
        }
        task = current;
        refused = !accepted;
    }

    void assign(ToAgent.Assign assign) {
        slots = assign.slots();
        keep = Integer.MAX_VALUE;
        for (int i = 0; i < assign.tasks().length; i++) {
            byte[] input = assign.inputs().isEmpty()
                    ? Output.NONE.tail()
                    : assign.inputs().get(i);
            queue.add(new Ticket(assign.tasks()[i], assign.attempts()[i], input, assign.nodes()));
        }
    }

    /** Counts one more slot as open if there is room and work for it. Its runner then calls {@link #take}. */
    boolean openSlot() {
        boolean wanted = openSlots < Math.min(slots, queue.size() + taken.size()) && !queue.isEmpty();
        openSlots += wanted ? 1 : 0;
        return wanted;
    }

    void closeSlot() {
        openSlots--;
    }

    /** The next tickets for a slot; none if the slot should close. */
    List<Ticket> take(int most) {
        if (openSlots > slots || queue.isEmpty()) {
            return List.of();
        }
        // Each slot's part is of all that the agent holds. Parts of what is left would shrink down to single tasks.
        int count = Math.min(Math.min(most, queue.size()), Math.ceilDiv(queue.size() + taken.size(), slots));
        List<Ticket> batch = new ArrayList<>(count);
        for (long bytes = 0;
                batch.size() < count && bytes < BATCH_BYTES;
                bytes += batch.getLast().input().length) {
            Ticket ticket = queue.remove();
            ticket.setTimeLimit(task.timeLimitMillis());
            taken.put(ticket.task(), ticket);
            batch.add(ticket);
        }
        return batch;
    }

    /** Returns whether the server should hear now, because it must send more before the backlog runs out. */
    boolean ended(List<Attempt> attempts) {
        attempts.forEach(attempt -> taken.remove(attempt.task()));
        unreported += attempts.size();
        return unreported >= queue.size();
    }

    void reported() {
        unreported = 0;
    }

    void putBack(List<Ticket> unstarted) {
        for (Ticket ticket : unstarted.reversed()) {
            taken.remove(ticket.task());
            queue.addFirst(ticket);
        }
    }

    void recall(int backlog) {
        keep = backlog;
    }

    void stop(IntPredicate tasks, Cause cause) {
        Stream.concat(queue.stream(), taken.values().stream())
                .filter(ticket -> tasks.test(ticket.task()))
                .forEach(ticket -> ticket.requestStop(cause));
    }

    /** Resumes all others. */
    void pause(IntPredicate tasks) {
        Stream.concat(queue.stream(), taken.values().stream())
                .forEach(ticket -> ticket.setPaused(tasks.test(ticket.task())));
    }

    void suspend(boolean wanted) {
        taken.values().forEach(ticket -> ticket.setSuspended(wanted));
    }

    /** Each slot runs one task at a time. */
    int running() {
        return Math.min(openSlots, taken.size());
    }

    /** Lets go of the queued tickets that were stopped, paused, recalled or refused. */
    int[] shed() {
        IntStream.Builder shed = IntStream.builder();
        queue.removeIf(ticket -> {
            boolean stopped = refused || ticket.stop() != null || ticket.paused();
            if (stopped) {
                shed.add(ticket.task());
            }
            return stopped;
        });
        while (!queue.isEmpty() && queue.size() + taken.size() - slots > keep) {
            shed.add(queue.removeLast().task());
        }
        return shed.build().toArray();
    }

    void announceStarts(Consumer<FromAgent> outbox) {
        for (Ticket ticket : taken.values()) {
            if (!ticket.announced && ticket.startedAtMillis() != 0) {
                ticket.announced = true;
                outbox.accept(new FromAgent.Started(job, ticket.task(), ticket.attempt(), ticket.startedAtMillis()));
            }
        }
    }

    /** For the hello on a new link, on which the server knows of no start and no recall. */
    FromAgent.Held introduce(Map<Integer, Integer> ended) {
        keep = Integer.MAX_VALUE;
        taken.values().forEach(ticket -> ticket.announced = false);
        Map<Integer, Integer> active = Stream.concat(queue.stream(), taken.values().stream())
                .collect(Collectors.toMap(Ticket::task, Ticket::attempt));
        return new FromAgent.Held(job, slots, active, ended);
    }

    boolean empty() {
        return queue.isEmpty() && taken.isEmpty() && openSlots == 0;
    }
}
