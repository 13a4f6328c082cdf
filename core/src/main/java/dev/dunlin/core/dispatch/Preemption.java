package dev.dunlin.core.dispatch;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.fleet.Shares;
import dev.dunlin.core.queue.Line;
import dev.dunlin.protocol.Resources;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** Stops tasks that allow it, for a line of higher priority that has no room. */
final class Preemption {
    /** Room for one task on an agent, once these have stopped: a share for each slot. */
    private record Opening(Agent agent, List<Share> victims) {
        long highestPriority() {
            return victims.isEmpty()
                    ? Long.MIN_VALUE
                    : victims.getLast().shape().task().priority();
        }

        long job() {
            return victims.isEmpty() ? 0 : victims.getLast().job().arrival();
        }
    }

    /** What is stopping already comes first, so that no round stops more for the same task. Of equals, the newest job. */
    private static final Comparator<Opening> CHEAPEST = Comparator.comparingLong(Opening::highestPriority)
            .thenComparingInt(opening -> opening.victims().size())
            .thenComparingLong(opening -> -opening.job());

    private final Shares shares;
    private final Waitlist waitlist;
    private final Reservations reservations;
    private final Handover handover;
    private final long now;

    /** Agents that are already making way for an earlier line of this round. */
    private final Set<Agent> promised = new HashSet<>();

    Preemption(Shares shares, Waitlist waitlist, Reservations reservations, Handover handover, long now) {
        this.shares = shares;
        this.waitlist = waitlist;
        this.reservations = reservations;
        this.handover = handover;
        this.now = now;
    }

    boolean possible() {
        return !shares.preemptible().isEmpty();
    }

    /** @param withRoom for a task on several nodes, those that have room already */
    void makeWay(Line line, List<Agent> withRoom) {
        List<Agent> freeNodes =
                withRoom.stream().filter(agent -> !reservations.held(agent)).toList();
        Set<Agent> opened = new LinkedHashSet<>();
        while (!open(line, freeNodes, opened)) {
            opened.clear();
        }
        opened.forEach(agent -> reservations.reserve(line, agent));
        promised.addAll(opened);
        if (!opened.isEmpty()) {
            waitlist.lines().freshenNextRound(line);
        }
    }

    /** Returns false to be called again, when a victim on several nodes has made room on other agents too. */
    private boolean open(Line line, List<Agent> freeNodes, Set<Agent> opened) {
        Map<Agent, List<Share>> victims = victims(line, freeNodes);
        if (victims.isEmpty()) {
            return true;
        }
        int nodes = line.shape().task().nodes();
        long wanted = nodes > 1 ? nodes - freeNodes.size() : wanted(line);
        // An agent's later openings count on what its earlier ones leave over, so they are taken in their order.
        Queue<Deque<Opening>> agents = new PriorityQueue<>(Comparator.comparing(Deque::getFirst, CHEAPEST));
        victims.forEach((agent, ofAgent) -> {
            Deque<Opening> openings = openings(line, agent, ofAgent, nodes > 1 ? 1 : wanted);
            if (!openings.isEmpty()) {
                agents.add(openings);
            }
        });
        if (nodes > 1 && agents.size() < wanted) {
            return true;
        }
        for (long i = 0; i < wanted && !agents.isEmpty(); i++) {
            Deque<Opening> openings = agents.remove();
            Opening opening = openings.removeFirst();
            opening.victims().forEach(this::stopOne);
            if (opening.victims().stream().anyMatch(share -> share.job().terms().gang())) {
                return false;
            }
            opened.add(opening.agent());
            if (!openings.isEmpty()) {
                agents.add(openings);
            }
        }
        return true;
    }

    /** Stops the task that started last, which loses the least work. */
    private void stopOne(Share share) {
        int task = share.held().stream()
                .boxed()
                .filter(each -> !share.preempted().contains(each))
                .max(Comparator.comparingLong(each -> share.started().getOrDefault(each, Long.MAX_VALUE)))
                .orElseThrow();
        for (Share rank : share.job().terms().gang() ? shares.of(share.job()) : List.of(share)) {
            if (rank.agent().connected() && rank.held().contains(task)) {
                handover.preempt(rank, task);
            }
        }
    }

    /** No more than its limits would let start. */
    private long wanted(Line line) {
        long wanted = Math.min(
                Math.min(waitlist.roughSlots(line), (long) line.head().readyCount() + line.size() - 1),
                line.account().room());
        for (Map.Entry<String, Long> need : line.shape().poolNeeds().entrySet()) {
            wanted = Math.min(wanted, shares.ledger().free(need.getKey()) / need.getValue());
        }
        return wanted;
    }

    /** Lowest priority first. A share with a backlog has quick tasks, and gives way by being recalled. */
    private Map<Agent, List<Share>> victims(Line line, List<Agent> except) {
        Map<Agent, List<Share>> victims = new LinkedHashMap<>();
        for (Set<Share> level :
                shares.preemptible().headMap(line.shape().task().priority()).values()) {
            for (Share share : level) {
                Agent agent = share.agent();
                if (agent.serves(line.shape(), line.expectedMillis(), now)
                        && !promised.contains(agent)
                        && !except.contains(agent)
                        // An earlier line would keep the room from this one.
                        && !reservations.held(agent)
                        && share.backlog() == 0
                        && share.job().claim() == null
                        && reservations.safeguard.allows(line, agent, now)
                        // Under an order that ignores priority, the victim would be first to get the room back.
                        && waitlist.lines()
                                        .rank(share.job(), share.shape(), now)
                                        .band()
                                < line.rank().band()) {
                    victims.computeIfAbsent(agent, _ -> new ArrayList<>()).add(share);
                }
            }
        }
        return victims;
    }

    private static Deque<Opening> openings(Line line, Agent agent, List<Share> victims, long most) {
        Deque<Opening> openings = new ArrayDeque<>();
        Resources needs = line.shape().needs();
        Resources room = agent.free();
        List<Share> slots = new ArrayList<>();
        for (Share share : victims) {
            room = room.plus(share.shape().needs(), share.preempted().size());
            slots.addAll(Collections.nCopies(share.slots() - share.preempted().size(), share));
        }
        for (int i = 0; i < most; i++) {
            List<Share> stopped = new ArrayList<>();
            for (Iterator<Share> each = slots.iterator(); each.hasNext() && !room.fits(needs); ) {
                Share share = each.next();
                if (room.helpedBy(share.shape().needs(), needs)) {
                    room = room.plus(share.shape().needs(), 1);
                    stopped.add(share);
                    each.remove();
                }
            }
            if (!room.fits(needs)) {
                break;
            }
            room = room.plus(needs, -1);
            // A big victim may make the smaller ones before it needless.
            for (int last = stopped.size() - 2; last >= 0; last--) {
                if (room.fits(stopped.get(last).shape().needs())) {
                    Share spared = stopped.remove(last);
                    room = room.plus(spared.shape().needs(), -1);
                    slots.addFirst(spared);
                }
            }
            openings.add(new Opening(agent, stopped));
        }
        return openings;
    }
}
