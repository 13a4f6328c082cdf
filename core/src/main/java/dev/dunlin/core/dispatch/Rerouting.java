package dev.dunlin.core.dispatch;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.queue.Line;
import dev.dunlin.protocol.Resources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes room for a line by moving slots that this round has granted to other agents, which may in turn move others.
 * These are the augmenting paths of a maximum flow, taken in the queue's order: a flexible task never keeps the only
 * machine that another could use, and no earlier task loses its slot to a later one.
 */
final class Rerouting {
    private static final int LONGEST_CHAIN = 100;

    // The search is bounded by the size of the round, and never by the clock.
    private static final int STEPS = 100_000;
    private static final int STEPS_PER_GRANT = 100;

    private final Plan plan;
    private final Reservations reservations;
    private final List<Plan.Grant> movable = new ArrayList<>();
    private final Map<Agent, List<Plan.Grant>> byAgent = new HashMap<>();

    /** Lines that have nowhere else to go. Room only shrinks in a round, so that stays true. */
    private final Set<Line> stuck = new HashSet<>();

    private final Set<Line> tried = new HashSet<>();
    private final Set<Agent> clearing = new HashSet<>();
    private int grantsSeen;
    private long stepsLeft = STEPS;

    Rerouting(Plan plan, Reservations reservations) {
        this.plan = plan;
        this.reservations = reservations;
    }

    /** Returns an agent on which the line may now start, if one can be cleared. */
    @Nullable
    Agent makeRoom(Line line) {
        for (; grantsSeen < plan.grants().size(); grantsSeen++) {
            Plan.Grant grant = plan.grants().get(grantsSeen);
            movable.add(grant);
            on(grant.agent()).add(grant);
            stepsLeft += STEPS_PER_GRANT;
        }
        if (movable.isEmpty()) {
            return null;
        }
        tried.add(line);
        Agent agent = clearAny(line);
        if (agent == null
                && stuck.addAll(tried)
                && (tried.size() > 1 || plan.grants().getLast().line == line)) {
            movable.removeIf(grant -> stuck.contains(grant.line));
        }
        tried.clear();
        return agent;
    }

    private List<Plan.Grant> on(Agent agent) {
        return byAgent.computeIfAbsent(agent, _ -> new ArrayList<>());
    }

    private @Nullable Agent clearAny(Line line) {
        if (clearing.size() == LONGEST_CHAIN) {
            return null;
        }
        for (Plan.Grant grant : movable) {
            Agent agent = grant.agent();
            if (--stepsLeft < 0) {
                return null;
            }
            if (plan.serves(line, agent) && canMove(grant) && couldFit(line, agent) && clear(line, agent)) {
                return agent;
            }
        }
        return null;
    }

    private boolean canMove(Plan.Grant grant) {
        return !stuck.contains(grant.line) && !tried.contains(grant.line);
    }

    private boolean couldFit(Line line, Agent agent) {
        Resources room = agent.free();
        for (Plan.Grant grant : on(agent)) {
            room = canMove(grant) ? room.plus(grant.line.shape().needs(), 1) : room;
        }
        return room.fits(line.shape().needs()) && !clearing.contains(agent) && !reservations.backfilled(agent);
    }

    private boolean clear(Line line, Agent agent) {
        clearing.add(agent);
        for (Plan.Grant grant : List.copyOf(on(agent)).reversed()) {
            if (canMove(grant)
                    && agent.free()
                            .helpedBy(grant.line.shape().needs(), line.shape().needs())) {
                move(grant);
            }
        }
        clearing.remove(agent);
        return plan.mayStart(line, agent);
    }

    private void move(Plan.Grant grant) {
        tried.add(grant.line);
        List<Agent> free = plan.choose(grant.line, grant.share.job(), 1, clearing);
        Agent target = free.isEmpty() ? clearAny(grant.line) : free.getFirst();
        if (target != null) {
            on(grant.agent()).remove(grant);
            plan.move(grant, target);
            on(target).add(grant);
            tried.remove(grant.line);
        }
    }
}
