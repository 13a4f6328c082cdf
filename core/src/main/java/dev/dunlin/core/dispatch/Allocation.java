package dev.dunlin.core.dispatch;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.job.Job;
import dev.dunlin.core.matching.Shape;
import dev.dunlin.core.queue.Line;
import dev.dunlin.core.queue.Lines;
import dev.dunlin.core.queue.Pass;
import dev.dunlin.core.sharing.Account;
import dev.dunlin.core.sharing.Ledger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One pass over the lines, in order, that gives each slots until it can have no more. */
final class Allocation {
    private final Plan plan;
    private final Waitlist waitlist;
    private final Vacancies vacancies;
    private final Reservations reservations;
    private final Rerouting rerouting;
    private final Preemption preemption;
    private final Handover handover;
    private final Ledger ledger;
    private final long now;

    /** What earlier lines wait for of the pool's own resources, and later ones must leave. */
    private final Map<String, Long> claimed = new HashMap<>();

    /** The same for users' limits. Only a task on several nodes needs more of one than an ending task gives back. */
    private final Map<Account, Integer> claimedSlots = new HashMap<>();

    Allocation(
            Plan plan,
            Waitlist waitlist,
            Vacancies vacancies,
            Reservations reservations,
            Preemption preemption,
            Handover handover,
            Ledger ledger,
            long now) {
        this.plan = plan;
        this.waitlist = waitlist;
        this.vacancies = vacancies;
        this.reservations = reservations;
        this.preemption = preemption;
        this.handover = handover;
        this.ledger = ledger;
        this.now = now;
        rerouting = new Rerouting(plan, reservations);
    }

    void run() {
        Lines lines = waitlist.lines();
        Pass pass = lines.pass(now);
        while (vacancies.anyChanged() || (lines.anyFresh() && (vacancies.any() || preemption.possible()))) {
            Line line = pass.first();
            if (line == null) {
                break;
            }
            if (!serve(line)) {
                pass.skip();
            }
        }
        if (reservations.safeguard.idle()) { // these move grants, and know no bookings
            Rebalancing.improve(plan, waitlist, vacancies, reservations);
            Trading.improve(plan, lines, reservations, now);
        }
        vacancies.endPass();
    }

    /** Returns whether the line got a slot. */
    private boolean serve(Line line) {
        int nodes = line.shape().task().nodes();
        if (!line.account().mayRun(nodes + claimedSlots.getOrDefault(line.account(), 0))) {
            claimSlots(line);
            return limited(line);
        }
        if (!poolHasRoom(line.shape())) {
            claimPool(line);
            return limited(line);
        }
        List<Agent> agents = plan.choose(line, line.head(), nodes, Set.of());
        if (nodes > 1 && agents.size() == nodes) {
            Job job = line.head();
            handover.assignGang(
                    agents.stream().map(agent -> plan.open(line, job, agent)).toList());
            waitlist.update(job, now);
            return true;
        }
        Agent agent =
                nodes > 1 || !vacancies.any() ? null : agents.isEmpty() ? rerouting.makeRoom(line) : agents.getFirst();
        if (agent != null && plan.suitability().declines(line, agent)) {
            return limited(line);
        }
        if (agent != null) {
            plan.grant(line, agent);
            return true;
        }
        if (preemption.possible() && waitlist.lines().fresh(line)) {
            preemption.makeWay(line, agents);
        }
        claimPool(line);
        claimSlots(line);
        reservations.passOver(line);
        return false;
    }

    /** It waits for a limit or a faster agent, so it holds none. No agent need change for it to start, either. */
    private boolean limited(Line line) {
        reservations.releaseAll(line);
        waitlist.lines().freshenNextRound(line);
        return false;
    }

    private boolean poolHasRoom(Shape shape) {
        for (Map.Entry<String, Long> need : shape.poolNeeds().entrySet()) {
            if (ledger.free(need.getKey()) - claimed.getOrDefault(need.getKey(), 0L)
                    < need.getValue() * shape.task().nodes()) {
                return false;
            }
        }
        return true;
    }

    private void claimSlots(Line line) {
        int nodes = line.shape().task().nodes();
        if (nodes > 1 && couldRun(line)) {
            claimedSlots.putIfAbsent(line.account(), nodes);
        }
    }

    private boolean couldRun(Line line) {
        return ledger.couldEverRun(line.shape()) && reservations.hasTime(line);
    }

    private void claimPool(Line line) {
        Shape shape = line.shape();
        if (!shape.poolNeeds().isEmpty() && couldRun(line)) {
            shape.poolNeeds()
                    .forEach((resource, amount) ->
                            claimed.merge(resource, amount * shape.task().nodes(), Long::sum));
        }
    }
}
