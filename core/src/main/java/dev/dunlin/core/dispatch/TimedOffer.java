package dev.dunlin.core.dispatch;

import dev.dunlin.core.fleet.Agent;
import dev.dunlin.core.prediction.RunTimes;
import java.util.ArrayList;
import java.util.List;
import java.util.SequencedCollection;

/** One agent, with how long the task would run there. */
record TimedOffer(AgentOffer whole, List<Agent> members, double runSeconds, double slowness, double hope)
        implements AgentOffer {
    /** In a large pool, the best of so many is nearly as good as the best of all. */
    private static final int AGENTS_COMPARED = 64;

    /** At least one agent of each offer. Those of a large group take turns at being compared. */
    static List<TimedOffer> of(List<? extends AgentOffer> offers, RunTimes times, long now) {
        long agents = offers.stream().mapToLong(AgentOffer::agents).sum();
        List<TimedOffer> timed = new ArrayList<>();
        for (AgentOffer offer : offers) {
            SequencedCollection<Agent> all = offer.members();
            List<Agent> compared = all.stream()
                    .limit(Math.ceilDiv((long) AGENTS_COMPARED * all.size(), agents))
                    .toList();
            for (Agent agent : compared) {
                timed.add(new TimedOffer(
                        offer,
                        List.of(agent),
                        times.millisIfStarted(agent) / 1000,
                        times.slowness(agent),
                        times.hope(agent, 0, now)));
            }
            if (compared.size() < all.size()) {
                compared.forEach(offer.group().agents::addLast);
            }
        }
        return timed;
    }

    @Override
    public Vacancies.Group group() {
        return whole.group();
    }

    @Override
    public double transferSeconds() {
        return whole.transferSeconds();
    }
}
