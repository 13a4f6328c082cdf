package dev.dunlin.core.dispatch;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.fleet.Share;
import dev.dunlin.core.fleet.Shares;
import dev.dunlin.core.queue.Line;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Stops tasks that allow it, for a line of higher priority that has no room. */
final class Preemption {
    /** Room for one task on an agent, once these have stopped: a share for each slot. */
    private record Opening(Agent agent, List<Share> victims) {}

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

    /** @param freeNodes for a task on several nodes, those that have room already */
    void makeWay(Line line, List<Agent> freeNodes) {
        Map<Agent, List<Share>> victims = victims(line, freeNodes);
        if (victims.isEmpty()) {
            return;
        }
        int nodes = line.shape().task().nodes();
        long wanted = nodes > 1 ? nodes - freeNodes.size() : wanted(line);
        List<Opening> openings = new ArrayList<>();
        victims.forEach((agent, ofAgent) -> addOpenings(line, agent, ofAgent, nodes > 1 ? 1 : wanted, openings));
        if (openings.isEmpty() || (nodes > 1 && openings.size() < wanted)) {
            return;
        }
        // What is stopping already comes first, so that no round stops more for the same task.
        openings.sort(Comparator.comparing(opening -> !opening.victims().isEmpty()));
        for (Opening opening : openings.subList(0, (int) Math.min(wanted, openings.size()))) {
            opening.victims().forEach(handover::preempt);
            reservations.reserve(line, opening.agent());
            promised.add(opening.agent());
        }
        waitlist.lines().freshenNextRound(line);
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
                if (agent.serves(line.shape())
                        && !promised.contains(agent)
                        && !except.contains(agent)
                        && share.backlog() == 0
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

    private static void addOpenings(Line line, Agent agent, List<Share> victims, long most, List<Opening> openings) {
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
                return;
            }
            openings.add(new Opening(agent, stopped));
            room = room.plus(needs, -1);
        }
    }
}
